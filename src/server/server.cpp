#include "server/server.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "agent/local_files.h"
#include "agent/own_command.h"
#include "server/configuration.h"
#include "server/front/fork_server.h"
#include "server/front/front.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "wire/pki/authority.h"

namespace bunraku::server {
namespace {

/// Where systemd's socket activation puts a listening socket. A restart hands ours on in the same way.
constexpr int kInheritedSocket = 3;

Descriptor inherited_listener() {
  const bool ours = environment_variable("LISTEN_PID") == std::to_string(getpid()) &&
                    environment_variable("LISTEN_FDS") == "1" && fcntl(kInheritedSocket, F_SETFD, FD_CLOEXEC) == 0;
  unsetenv("LISTEN_PID");
  unsetenv("LISTEN_FDS");
  return Descriptor(ours ? kInheritedSocket : -1);
}

[[noreturn]] void restart_program(const std::string& program, const Descriptor& listener) {
  setenv("LISTEN_PID", std::to_string(getpid()).c_str(), 1);
  setenv("LISTEN_FDS", "1", 1);
  if (dup2(listener.get(), kInheritedSocket) < 0 || fcntl(kInheritedSocket, F_SETFD, 0) != 0) {
    throw system_failure("hand on", "the listening socket");
  }
  run_own_command_again(program);
}

/// Only a `user` that is given counts: a machine may have the account `puppet` and keep its code where only root reads.
void become_configured_user(const Settings& settings) {
  if (geteuid() != 0 || !settings.given("user")) return;
  const std::string name = settings.string("user");
  const passwd* account = getpwnam(name.c_str());
  if (account == nullptr) throw Error("user-unknown", "the setting user names '{}', and there is no such user", name);
  const uid_t user = account->pw_uid;
  gid_t group = account->pw_gid;
  setenv("HOME", account->pw_dir, 1);
  if (settings.given("group")) {
    const struct group* named = getgrnam(settings.string("group").c_str());
    if (named == nullptr) throw Error("group-unknown", "there is no group '{}'", settings.string("group"));
    group = named->gr_gid;
  }
  if (initgroups(name.c_str(), group) != 0 || setgid(group) != 0 || setuid(user) != 0) {
    throw system_failure("become the user", name);
  }
}

void prepare_authority(const Settings& settings) {
  if (!pki::Authority::exists(settings)) log::notice(fmt::format("Making a CA in {}", settings.string("cadir")));
  pki::Authority::set_up(settings);
  pki::Authority(settings).ensure_host_certificate();
}

}  // namespace

int run_server(const Settings& settings) {
  const std::string program = program_path();
  Descriptor listener = inherited_listener();
  const Configuration configuration(settings);
  // For its warnings, which are of more use now than at the first request.
  read_mounts(settings, "");
  if (!listener) listener = listen_at(configuration.address, configuration.port);
  become_configured_user(settings);
  ForkServer forks(configuration, listener);
  if (configuration.holds_ca) prepare_authority(settings);

  // Never destroyed: the process ends or is replaced next, and libevent would free requests that others still hold.
  static Front* const front = new Front(configuration, forks, listener);
  const bool restart = front->run();
  forks.stop();
  if (restart) restart_program(program, listener);
  return 0;
}

}  // namespace bunraku::server
