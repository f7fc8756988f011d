#include "server/server.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "pipeline/local_files.h"
#include "pipeline/log_destinations.h"
#include "pipeline/own_command.h"
#include "pipeline/service_manager.h"
#include "pki/authority.h"
#include "server/configuration.h"
#include "server/confinement/confinement.h"
#include "server/confinement/state_directories.h"
#include "server/front/fork_server.h"
#include "server/front/front.h"
#include "support/child.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"

namespace bunraku::server {
namespace {

/// Where systemd's socket activation puts a listening socket. A restart passes ours on in the same way.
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
    throw system_failure("pass on", "the listening socket");
  }
  run_own_command_again(program);
}

/// Runs `steps` in a child, which may give up rights that this process keeps. Throws what the child threw.
void try_in_child(FunctionRef<void()> steps) {
  call_in_child("the process that checks the server's setup", [&] {
    steps();
    return std::string();
  });
}

void prepare_authority(const Settings& settings) {
  if (!pki::Authority::exists(settings)) log::notice(fmt::format("Making a CA in {}", settings.string("cadir")));
  pki::Authority::set_up(settings);
  pki::Authority(settings).ensure_host_certificate();
}

void become_own_account(const Configuration& configuration) {
  if (configuration.own_account) configuration.own_account->become();
}

/// Throws what would stop the next server, which reads every file anew.
void check_restart(const std::string& program, const Configuration& present) {
  require_runnable(program);
  Settings settings = present.settings;
  settings.load_config_file();
  for (const std::string_view name : {"log_level", "priority", "compat_implementation", "compat"}) settings.value(name);
  const Configuration configuration(settings);
  read_mounts(settings, "");
  try_in_child([&] {
    check_log_destinations(settings.list("logdest"), "daemon");
    become_own_account(configuration);
    if (configuration.holds_ca) prepare_authority(settings);
    const Tls tls(configuration);
    refuse_own_puppetdb(configuration, tls);
    if (configuration.plain_port && configuration.plain_port != present.plain_port) {
      listen_at(kLoopbackAddress, *configuration.plain_port);
    }
    const AccessLog access_log(settings.string("access_log"));
  });
  try_in_child([&] { const Confinement confinement(configuration, [] {}); });
}

}  // namespace

int run_server(const Settings& settings) {
  const ServiceManager manager;
  const std::string program = program_path();
  Descriptor listener = inherited_listener();
  const Configuration configuration(settings);
  // For its warnings, which are of more use now than at the first request.
  read_mounts(settings, "");
  if (!listener) listener = listen_at(configuration.address, configuration.port);
  forbid_inspection();
  keep_profile(settings, log::Level::Notice);
  prepare_state_directories(configuration);
  ForkServer forks(configuration, listener);
  if (configuration.holds_ca) {
    try_in_child([&] {
      become_own_account(configuration);
      prepare_authority(settings);
    });
  }
  // Reports once, at the start, what would make every worker fail.
  try_in_child([&] {
    const Confinement confinement(configuration, [] {});
    report_unusable_paths(configuration);
  });
  // Tells the server that follows a reload to keep root's default directories.
  if (configuration.own_account) setenv("BUNRAKU_SERVER_OF_ROOT", std::to_string(getpid()).c_str(), 1);
  become_own_account(configuration);

  // Never destroyed: the process ends or is replaced next, and libevent would free requests that others still hold.
  static Front* const front = new Front(configuration, forks, listener, [&] { check_restart(program, configuration); });
  const bool restart = front->run([&] { manager.report_ready(); });
  forks.stop();
  if (!restart) return 0;
  manager.report_restart();
  restart_program(program, listener);
}

}  // namespace bunraku::server
