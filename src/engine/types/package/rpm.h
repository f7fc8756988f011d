#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/types/package/manager.h"

namespace bunraku::engine {

/// The provider rpm, and what dnf and zypper ask of RPM's database.
class Rpm : public PackageManager {
 public:
  Rpm(Run& run, const ProviderRow& row) : PackageManager(run, row, VersionScheme::Rpm) {}

  std::vector<PackageState> list(const std::optional<std::string>& command) override;
  bool satisfies(const PackageRequest& request, const PackageState& state) override;
  std::string latest_version(const PackageRequest& request, const PackageState& state) override;
  void install(const PackageRequest& request, const PackageState& state) override;
  void uninstall(const PackageRequest& request, const PackageState& state) override;

 protected:
  std::optional<PackageState> query(const PackageRequest& request) override;
  Lookahead::Answers find_unlisted(const std::vector<std::string>& names) override;
  std::optional<PackageState> read_answer(const PackageRequest& request, std::string_view answer) override;
  bool finds_unlisted_virtual() const override { return true; }
  std::vector<std::string> database_files() const override;

  /// What removing the package would remove now; nothing if it has gone since `state` was read. Throws Error for a
  /// virtual name that several packages provide, since the manifest does not say which is meant.
  std::vector<PackageBuild> builds_to_remove(const PackageRequest& request, const PackageState& state);
};

/// What repositories offer in place of installed packages, by the installed package's name.
struct RpmUpdates {
  StringMap<std::vector<PackageBuild>> newer;
  StringMap<std::vector<PackageBuild>> obsoleting;
};

/// A manager of RPMs that has repositories.
class RpmWithRepositories : public Rpm {
 public:
  using Rpm::Rpm;

 protected:
  /// Asks once for each set of `options`, and again when the repositories' configuration has changed.
  const RpmUpdates& updates(const std::vector<std::string>& options);
  /// Those of `updates` that the resource's name covers and that are not installed.
  static std::vector<PackageBuild> updates_of(const PackageRequest& request, const PackageState& state,
                                              const StringMap<std::vector<PackageBuild>>& updates);
  /// The highest version among `available` that the request allows, for its name and any architecture in that.
  std::optional<std::string> best_version(const PackageRequest& request,
                                          const std::vector<PackageBuild>& available) const;

  virtual RpmUpdates find_updates(const std::vector<std::string>& options) = 0;
  /// The files, and directories of files, that say which repositories there are and what they may offer.
  virtual std::vector<std::string> configuration_paths() const = 0;

 private:
  StringMap<RpmUpdates> updates_;  ///< By options.
  WatchedFiles configuration_;
};

}  // namespace bunraku::engine
