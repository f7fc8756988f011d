#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/non_copyable.h"

namespace bunraku {
class Settings;
}

namespace bunraku::server {

/// An account other than root's, for a server that root has started.
struct Account {
  std::string name;
  std::string home;
  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;

  /// The account that the setting `user` names. Nothing if it is not given, or is root. Throws Error if it is unknown.
  static std::optional<Account> configured(const Settings& settings);
  /// The `configured` account, or else the first of `puppet`, `bunraku` and `nobody` that exists.
  static Account for_workers(const Settings& settings);

  /// Gives up root for good.
  void become() const;
  /// `mode` is as for access(2).
  bool can_access(const std::string& path, int mode) const;
};

/// While this exists, a process of root's opens files and logs in to databases as the account. In any other process,
/// or without an account, it does nothing.
class ActingAs : NonCopyable {
 public:
  explicit ActingAs(const std::optional<Account>& account);
  ~ActingAs();

 private:
  void restore();

  bool acting_;
  gid_t group_ = 0;
  std::vector<gid_t> groups_;
  std::string home_;
  int death_signal_ = 0;
};

/// From now on, other processes of the same account can read neither this one's memory nor its descriptors. A forked
/// child inherits that, and a change of user may undo it.
void forbid_inspection();

/// Lets the programs that this process starts use git in the repository that holds an environment's `directory`, if
/// root owns that, in place of the one from an earlier call. git refuses another user's repository, and root's deploys
/// are what `config_version` and the commands for static catalogs ask about.
void trust_repository_of(const std::string& directory);

}  // namespace bunraku::server
