#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.h"

namespace bunraku {

class Settings;
struct PinnedModule;

/// How git reaches one remote, or every remote if `remote` is empty.
struct GitAccess {
  std::string remote;
  std::string proxy;
  std::string private_key;
};

/// Where modules come from, and the one cache that they pass through. Any number of deploys may share a cache.
struct Sources {
  /// What to do about something that may have moved since it was cached: a branch, or the newest release.
  enum class Freshness : uint8_t {
    Preferred,  ///< Ask; if there is no answer, warn and take what is cached.
    Required,   ///< Ask, or fail.
  };

  /// `settings` must outlive it.
  explicit Sources(const Settings& settings);
  /// Takes the cache that a flag names, if it is given.
  void choose_cache(const std::optional<std::string>& directory);
  /// Takes the Forge that a Puppetfile names, unless `forge_is_fixed`.
  void offer_forge(std::string_view address);

  const Settings& settings;
  std::string cache;
  std::string forge;
  bool forge_is_fixed;
  std::string forge_authorization;
  std::string forge_proxy;            ///< A URL, in place of what the settings say.
  std::vector<GitAccess> git_access;  ///< A later one overrides an earlier.
  std::string default_ref;            ///< For a git module that has no `default_branch`.
  Freshness freshness = Freshness::Preferred;
  size_t jobs = 8;
  /// Tells this run's fetches from those of others, so that it fetches each remote once.
  std::string run_id;
};

/// Calls `work` for each module, in child processes, with progress such as "fetching 3 of 30", and returns the answers
/// in order. When one throws, no more are started, and its Error is thrown once the others have ended.
std::vector<std::string> run_fetch_jobs(const Sources& sources, std::string_view doing,
                                        const std::vector<PinnedModule*>& modules,
                                        FunctionRef<std::string(size_t)> work);

}  // namespace bunraku
