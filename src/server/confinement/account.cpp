#include "server/confinement/account.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "environment/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/process.h"

namespace bunraku::server {
namespace {

Account account_in(const passwd& entry, const Settings& settings) {
  Account account{.name = entry.pw_name, .home = entry.pw_dir, .user = entry.pw_uid, .group = entry.pw_gid};
  if (settings.given("group")) {
    const struct group* named = getgrnam(settings.string("group").c_str());
    if (named == nullptr) throw Error("group-unknown", "there is no group '{}'", settings.string("group"));
    // Root's group would open much of what only root should read.
    if (named->gr_gid != 0) account.group = named->gr_gid;
  }
  account.groups = groups_of_user(account.name, account.group);
  return account;
}

}  // namespace

std::optional<Account> Account::configured(const Settings& settings) {
  if (!settings.given("user")) return std::nullopt;
  const std::string name = settings.string("user");
  const passwd* entry = getpwnam(name.c_str());
  if (entry == nullptr) throw Error("user-unknown", "the setting user names '{}', and there is no such user", name);
  return entry->pw_uid == 0 ? std::nullopt : std::optional(account_in(*entry, settings));
}

Account Account::for_workers(const Settings& settings) {
  if (std::optional<Account> account = configured(settings)) return std::move(*account);
  for (const char* name : {"puppet", "bunraku", "nobody"}) {
    const passwd* entry = getpwnam(name);
    if (entry != nullptr && entry->pw_uid != 0) return account_in(*entry, settings);
  }
  // A minimal container image may list no account but root's.
  constexpr uid_t kNobody = 65534;
  return {.name = std::to_string(kNobody), .home = "/nonexistent", .user = kNobody, .group = kNobody};
}

void Account::become() const {
  if (setgroups(groups.size(), groups.data()) != 0 || setresgid(group, group, group) != 0 ||
      setresuid(user, user, user) != 0) {
    throw system_failure("become the user", name)
        .note("module code never runs as root; where root cannot change its user, start the server as another");
  }
  forbid_inspection();
  setenv("HOME", home.c_str(), 1);
  for (const char* variable : {"USER", "LOGNAME"}) setenv(variable, name.c_str(), 1);
}

bool Account::can_access(const std::string& path, int mode) const {
  const ActingAs acting(*this);
  return faccessat(AT_FDCWD, path.c_str(), mode, AT_EACCESS) == 0;
}

ActingAs::ActingAs(const std::optional<Account>& account) : acting_(account && geteuid() == 0) {
  if (!account || !acting_) return;
  group_ = getegid();
  groups_.resize(getgroups(0, nullptr));
  groups_.resize(getgroups(static_cast<int>(groups_.size()), groups_.data()));
  home_ = environment_variable("HOME").value_or("/");
  prctl(PR_GET_PDEATHSIG, &death_signal_);
  if (setgroups(account->groups.size(), account->groups.data()) != 0 || setegid(account->group) != 0 ||
      seteuid(account->user) != 0) {
    const Error failure = system_failure("act as the user", account->name);
    restore();
    throw Error(failure);
  }
  // libpq looks for .pgpass there.
  setenv("HOME", account->home.c_str(), 1);
}

ActingAs::~ActingAs() {
  if (acting_) restore();
}

void ActingAs::restore() {
  if (seteuid(0) != 0 || setegid(group_) != 0) std::abort();
  // This fails only where the groups could not be changed in the first place.
  setgroups(groups_.size(), groups_.data());
  setenv("HOME", home_.c_str(), 1);
  // The kernel clears this at each change of user.
  prctl(PR_SET_PDEATHSIG, death_signal_);
}

void forbid_inspection() {
  if (prctl(PR_SET_DUMPABLE, 0) != 0) throw system_failure("protect", "the server's memory");
}

void trust_repository_of(const std::string& directory) {
  // Ours follows whatever the server was started with.
  static const int64_t index = leading_integer(environment_variable("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (std::string top = real_path_of(directory).value_or(""); top.size() > 1; top = std::string(parent_path(top))) {
    struct stat status{};
    if (lstat(join_path(top, ".git").c_str(), &status) != 0) continue;
    if (status.st_uid != 0) return;
    setenv(fmt::format("GIT_CONFIG_KEY_{}", index).c_str(), "safe.directory", 1);
    setenv(fmt::format("GIT_CONFIG_VALUE_{}", index).c_str(), top.c_str(), 1);
    setenv("GIT_CONFIG_COUNT", std::to_string(index + 1).c_str(), 1);
    return;
  }
}

}  // namespace bunraku::server
