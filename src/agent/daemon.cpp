#include "agent/daemon.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "agent/child_run.h"
#include "environment/settings.h"
#include "pipeline/log_destinations.h"
#include "pipeline/own_command.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process_status.h"
#include "support/text.h"

namespace bunraku::remote {
namespace {

constexpr int kGaveUpStatus = 76;
constexpr std::array kControlSignals{SIGHUP, SIGUSR1, SIGUSR2};

std::string_view control_signal_name(int signal) {
  switch (signal) {
    case SIGHUP: return "HUP";
    case SIGINT: return "INT";
    case SIGUSR1: return "USR1";
    case SIGUSR2: return "USR2";
    default: return "TERM";
  }
}

/// Settings are checked when they are first read, and the daemon cannot do without these.
void check_schedule(const Settings& settings) {
  for (const std::string_view name : {"runinterval", "splaylimit", "filetimeout", "waitforcert"})
    settings.integer(name);
}

/// Throws what would stop a new daemon with these settings.
void check_start(const Settings& settings) {
  check_schedule(settings);
  for (const std::string_view name : {"log_level", "priority", "daemonize", "onetime", "pidfile"}) settings.value(name);
  check_log_destinations(settings.list("logdest"), settings.string("syslogfacility"));
}

/// Paths are made absolute when they are read, which may be after we have left the working directory.
void anchor_path_flags(Settings& settings) {
  for (const SettingDefinition& setting : all_settings()) {
    const bool is_path = setting.type == SettingType::File || setting.type == SettingType::Path;
    if (is_path && settings.given_by_flag(setting.name)) settings.set(setting.name, settings.string(setting.name));
  }
}

/// Returns in the background process, with the end of a pipe on which it says that it has started.
Descriptor fork_into_background() {
  Pipe pipe = Pipe::open();
  if (fork_process({.death_signal = 0, .own_session = true}) == 0) return std::move(pipe.writer);
  pipe.writer = Descriptor();
  end_process(read_all(pipe.reader.get(), "the daemon").empty() ? 1 : 0);
}

}  // namespace

Daemon::Daemon(Settings& settings)
    : settings_(settings),
      program_(program_path()),
      first_directory_(absolute_path(".")),
      config_contents_(read_file_if_present(settings.string("config")).value_or("")) {
  signals_ = signal_set({SIGTERM, SIGINT});
  for (const int number : kControlSignals) sigaddset(&signals_, number);
}

void Daemon::take_pid_file() {
  try {
    pid_file_ = std::make_unique<RunLock>(settings_.string("pidfile"));
  } catch (Error& error) {
    error.prefix("Could not create PID file");
    throw;
  }
}

void Daemon::start(bool detach) {
  check_schedule(settings_);
  // Whoever reads the pid file may signal us at once.
  if (!settings_.boolean("onetime")) sigprocmask(SIG_BLOCK, &signals_, nullptr);
  if (!detach) {
    take_pid_file();
    return;
  }
  anchor_path_flags(settings_);
  const Descriptor started = fork_into_background();
  take_pid_file();
  if (chdir("/") != 0) throw system_failure("start", "the daemon");
  detach_standard_streams();
  write_all(started.get(), "started", "the daemon's parent");
}

/// A mistake in the file must not end the service that would fix it.
void Daemon::follow_config_file() {
  try {
    std::string contents = read_file_if_present(settings_.string("config")).value_or("");
    if (contents == config_contents_) return;
    config_contents_ = std::move(contents);
    Settings changed = settings_;
    changed.load_config_file();
    check_schedule(changed);
    settings_ = std::move(changed);
    log::notice(
        fmt::format("Config file {} changed; triggering re-parse of all config files.", settings_.string("config")));
  } catch (const Error& error) {
    log::error("Keeping the settings as they were: " + error.render());
  }
}

int Daemon::next_signal(double seconds) const {
  seconds = std::max(seconds, 0.0);
  const timespec wait{static_cast<time_t>(seconds), static_cast<long>((seconds - std::floor(seconds)) * 1e9)};
  return sigtimedwait(&signals_, nullptr, &wait);
}

/// The daemon's exit status, if it is to end.
std::optional<int> Daemon::run_once(FunctionRef<RunOptions()> options) {
  const auto work = [&] {
    for (const int number : kControlSignals) (void)std::signal(number, SIG_IGN);
    try {
      return run_agent_once(settings_, options());
    } catch (const Error& error) {
      log::error(error.render());
      return error.name() == errors::kEnrolmentGaveUp ? kGaveUpStatus : 1;
    }
  };
  try {
    const ChildOutcome outcome = run_for_daemon(work);
    if (outcome.stopped) {
      log::notice("Caught a signal to stop; exiting");
      return 0;
    }
    if (outcome.exit.status == kGaveUpStatus) return 1;
  } catch (const Error& error) {
    log::error(error.render());
  }
  return std::nullopt;
}

void Daemon::restart() {
  try {
    require_runnable(program_);
    Settings changed = settings_;
    changed.load_config_file();
    check_start(changed);
  } catch (const Error& error) {
    log::error("Not restarting: " + error.render());
    return;
  }
  log::notice(fmt::format("Restarting with '{}'", join(process_arguments(), " ")));
  pid_file_.reset();
  // Our signals stay blocked, so none is lost or fatal before the new program is ready for them.
  if (chdir(first_directory_.c_str()) != 0) log::warning(system_failure("return to", first_directory_).message());
  manager_.report_restart();
  run_own_command_again(program_);
}

int Daemon::serve(FunctionRef<RunOptions()> options, FunctionRef<void()> reopen_logs) {
  log::notice(fmt::format("Starting Puppet client version {}", settings_.puppet_version()));
  // Before the first run, which may wait for a certificate, or for the run that has just restarted us.
  manager_.report_ready();
  const double first_run = monotonic_seconds() + static_cast<double>(splay_seconds(settings_));
  std::optional<double> last_run;
  while (true) {
    const double due = last_run ? *last_run + static_cast<double>(settings_.integer("runinterval")) : first_run;
    const auto check_interval = static_cast<double>(settings_.integer("filetimeout"));
    const double left = due - monotonic_seconds();
    const int signal = next_signal(check_interval > 0 ? std::min(left, check_interval) : left);
    if (signal > 0) log::notice(fmt::format("Caught {}", control_signal_name(signal)));
    if (signal == SIGTERM || signal == SIGINT) return 0;
    if (signal == SIGHUP) restart();
    if (signal == SIGUSR2) reopen_logs();
    if (check_interval > 0) follow_config_file();
    const bool is_due = monotonic_seconds() >= due;
    if (is_due) last_run = monotonic_seconds();
    if (!is_due && signal != SIGUSR1) continue;
    if (const std::optional<int> status = run_once(options)) return *status;
  }
}

}  // namespace bunraku::remote
