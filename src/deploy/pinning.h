#pragma once

#include <optional>
#include <string>
#include <vector>

#include "deploy/librarian_lock.h"
#include "deploy/puppetfile.h"
#include "deploy/sources.h"
#include "environment/lock_file.h"

namespace bunraku {

/// A module at one exact version, and what is needed to fetch it.
struct PinnedModule {
  LockedModule pin;
  std::string url;  ///< With its password, which `pin` lacks.
  bool without_spec = false;

  /// Whether `other` is the same release or commit from the same source.
  bool is_same_as(const LockedModule& other) const;
};

struct PinningOptions {
  /// Where the modules are deployed, and where relative URLs start.
  std::string root;
  /// The directory of the Puppetfile's revision, which holds its local modules.
  std::string checkout;
  std::string control_branch;
  std::string default_branch_override;
  bool exclude_spec = false;
  /// Adds dependencies. A lock that has some keeps them up to date without this.
  bool resolve = false;
  /// The short names of the modules whose locked versions do not count; an empty list for all of them.
  std::optional<std::vector<std::string>> update;
};

/// What earlier runs decided.
struct EarlierPins {
  std::vector<LockedModule> locked;
  std::vector<LibrarianPin> librarian;
};

/// Decides the version of every module but the local ones, in the Puppetfile's order and with dependencies last. What
/// is locked needs neither the cache nor the network. Checksums are filled in only if they were locked.
std::vector<PinnedModule> pin_modules(const Sources& sources, const Puppetfile& puppetfile, const EarlierPins& earlier,
                                      const PinningOptions& options);

}  // namespace bunraku
