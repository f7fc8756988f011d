#include "server/confinement/confinement.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "environment/settings.h"
#include "support/child.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"

namespace bunraku::server {
namespace {

/// A service manager may have given capabilities to an ordinary user, and a setuid program would give more.
void drop_privileges() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    throw system_failure("give up", "the server's privileges");
  }
  forbid_inspection();
}

/// Through its controlling terminal, a process can type commands into the shell that started the server.
void leave_controlling_terminal() {
  if (dup2(open_null_device().get(), STDIN_FILENO) < 0 || setsid() < 0) throw system_failure("leave", "the terminal");
}

void require_unreadable(const std::vector<std::string>& secrets) {
  for (const std::string& path : secrets) {
    if (!Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))) continue;
    throw Error("keys-exposed", "module code could read {}, and this system offers no way to hide it", path)
        .note("that takes a mount namespace, which root can make, or Landlock, which Linux has had since 5.13")
        .note("or let only root read the file, and start the server as root without the setting user")
        .note("to run with the keys in reach of module code, set hide_keys = false");
  }
}

/// For a system where file modes are all that keeps module code out.
void require_unwritable_tokens(const Settings& settings) {
  const std::string directory = settings.string("privatedir");
  if (access(directory.c_str(), W_OK) != 0) return;
  throw Error("keys-exposed", "module code could add a token of the console to {}", directory)
      .note("let only root write in that directory, or turn server_console off");
}

}  // namespace

Confinement::Confinement(const Configuration& configuration, FunctionRef<void()> open_store)
    : began_(monotonic_seconds()) {
  const std::optional<Account>& account = configuration.worker_account;
  ProtectedPaths paths(configuration);
  if (!configuration.hides_keys) paths.secrets = paths.hidden = paths.published = {};
  if (account && geteuid() == 0) {
    if (enter_mount_namespace()) mounts_.emplace(paths, *account);
    account->become();
  }
  drop_privileges();
  leave_controlling_terminal();
  if (configuration.hides_keys && kernel_has_landlock()) {
    if (mounts_) {
      isolate_from_other_processes();
    } else {
      LandlockRules& rules = rules_.emplace(paths);
      if (rules.splits_store_directory()) open_store();
      rules.enforce();
    }
  }
  require_unreadable(paths.secrets);
  if (configuration.serves_console && configuration.hides_keys && !mounts_ && !rules_) {
    require_unwritable_tokens(configuration.settings);
  }
}

// Without the moment, a directory that changes all the time would outdate every worker before its first request.
bool Confinement::outdated(double moment) {
  return moment > began_ && ((mounts_ && mounts_->outdated()) || (rules_ && rules_->outdated()));
}

void report_unusable_paths(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  const auto check = [](const std::string& path, int mode, std::string_view action) {
    if (access(path.c_str(), mode) == 0 || (errno != EACCES && errno != EROFS)) return;
    log::diagnostic(system_failure(action, path).note("the server compiles and serves files as that user"));
  };
  for (const std::string_view name : {"environmentpath", "basemodulepath"}) {
    for (const std::string& directory : settings.list(name)) check(directory, R_OK | X_OK, "read");
  }
  for (const std::string_view name : {"hiera_config", "fileserverconfig"}) check(settings.string(name), R_OK, "read");
  check(data_path("ruby/puppet.rb"), R_OK, "read");
  if (const std::string store = store_file(configuration); !store.empty()) {
    check(std::string(parent_path(store)), W_OK | X_OK, "keep the store in");
  }
}

}  // namespace bunraku::server
