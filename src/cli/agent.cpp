#include <unistd.h>

#include <algorithm>

#include "agent/daemon.h"
#include "cli/command.h"
#include "cli/log_flags.h"
#include "engine/signals.h"
#include "pipeline/log_destinations.h"
#include "pipeline/own_command.h"
#include "pki/pki_files.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

constexpr Flag kAgentFlags[] = {
    {"test", "", "One verbose run in the foreground, with diffs, detailed exit codes and no cached catalog", 't'},
    {"detailed-exitcodes", "", "Exit with 2 after changes, 4 after failures, 6 after both"},
    {"disable", "[REASON]", "Prevent runs until --enable"},
    {"enable", "", "Allow runs again"},
    {"waitforcert", "SECONDS", "Ask for the signed certificate this often; 0 is to give up at once", 'w'},
    {"fingerprint", "", "Print the fingerprint of the certificate, or of the request for one"},
    {"digest", "NAME", "The fingerprint's algorithm, in place of SHA256"},
    {"fqdn", "NAME", "The same as --certname", 'f'},
    {"job-id", "ID", "Pass this to the server with the catalog request and the report"},
    kLogdestFlag,
};

int print_agent_fingerprint(const Invocation& invocation) {
  const std::string name = invocation.value("digest").value_or("SHA256");
  const std::optional<Digest::Algorithm> algorithm = Digest::named(ascii_lower(name));
  if (!algorithm) throw invocation.usage_error("--digest takes MD5, SHA1, SHA224, SHA256, SHA384 or SHA512");
  const auto certificate = pki::read_certificate(invocation.settings.string("hostcert"));
  const auto request = certificate ? std::nullopt : pki::read_request(invocation.settings.string("hostcsr"));
  if (!certificate && !request) throw Error("not-enrolled", "this machine has neither a certificate nor a request");
  print_line(fmt::format("({}) {}", ascii_upper(name),
                         certificate ? certificate->fingerprint(*algorithm) : request->fingerprint(*algorithm)));
  return finish(0);
}

void take_agent_flags(Invocation& invocation) {
  Settings& settings = invocation.settings;
  if (!invocation.words.empty() && !invocation.has("disable")) {
    throw invocation.usage_error(fmt::format("the agent takes no arguments, such as '{}'", invocation.words.front()));
  }
  if (const auto name = invocation.value("fqdn")) settings.set("certname", *name);
  if (const auto seconds = invocation.value("waitforcert")) settings.set("waitforcert", *seconds);
  if (invocation.has("test")) {
    for (const std::string_view name : {"usecacheonfailure", "splay", "daemonize"}) settings.set(name, "false");
    for (const std::string_view name : {"onetime", "show_diff"}) settings.set(name, "true");
    log::options().threshold = std::min(log::options().threshold, log::Level::Info);
  }
  settings.check_flags();
}

/// Puppet's agent is silent unless it is asked to be verbose, which crontabs rely on.
std::vector<std::string> agent_log_destinations(const Invocation& invocation) {
  if (std::vector<std::string> given = log_destinations(invocation); !given.empty()) return given;
  const bool toggles = invocation.has("enable") || invocation.has("disable");
  const bool watched = invocation.has("test") || invocation.has("verbose") || invocation.has("debug") ||
                       (isatty(STDERR_FILENO) != 0 && !toggles);
  return watched ? std::vector<std::string>{"syslog", "console"} : std::vector<std::string>{"syslog"};
}

remote::RunOptions agent_run_options(const Invocation& invocation) {
  const bool once = invocation.settings.boolean("onetime");
  // A single run waits for its certificate only if its command line says so.
  const int64_t interval = once && !invocation.has("waitforcert") ? 0 : invocation.settings.integer("waitforcert");
  return {.job_id = invocation.value("job-id").value_or(""),
          .retry = {.interval = interval, .outlasts_failures = !once}};
}

int run_agent_mode(Invocation& invocation, FunctionRef<void()> reopen_logs) {
  Settings& settings = invocation.settings;
  if (invocation.has("enable")) {
    enable_agent(settings);
    return 0;
  }
  if (const std::optional<std::string> given = invocation.value("disable")) {
    const std::string reason = *given + join(invocation.words, " ");
    disable_agent(settings, reason.empty() ? "reason not specified" : reason);
    return 0;
  }
  remote::Daemon daemon(settings);
  const bool once = settings.boolean("onetime");
  keep_profile(settings, once ? log::Level::Info : log::Level::Notice);
  if (!once || settings.boolean("daemonize")) daemon.start(settings.boolean("daemonize"));
  if (!once) return daemon.serve([&] { return agent_run_options(invocation); }, reopen_logs);
  engine::pause_for(static_cast<double>(remote::splay_seconds(settings)));
  const int status = remote::run_agent_once(settings, agent_run_options(invocation));
  return status == 1 || invocation.has("detailed-exitcodes") || invocation.has("test") ? status : 0;
}

int run_agent(Invocation& invocation) {
  take_agent_flags(invocation);
  if (invocation.settings.boolean("onetime")) release_reload_signal();
  if (invocation.has("fingerprint")) return print_agent_fingerprint(invocation);
  const auto open_logs = [&] {
    return open_log_destinations(agent_log_destinations(invocation), "puppet-agent",
                                 invocation.settings.string("syslogfacility"));
  };
  auto destinations = open_logs();
  try {
    return run_agent_mode(invocation, [&] { log::attempt([&] { destinations = open_logs(); }); });
  } catch (const Error& error) {
    // What keeps the agent from starting at all is said even by a silent one.
    log::options().console = true;
    log::error(error.render());
    return 1;
  }
}

}  // namespace

constexpr Command kAgentCommand{
    .name = "agent",
    .summary = "Fetch this machine's catalog from a server and apply it",
    .usage =
        "agent --test [--noop] [--server HOST] [--environment NAME]\nagent [--no-daemonize] [--runinterval TIME]\n"
        "agent --disable [REASON]\nagent --enable\nagent --fingerprint",
    .example = "agent --test --server puppet.example.com --waitforcert 30\nagent --disable 'moving the database'",
    .flags = kAgentFlags,
    .run = run_agent,
    .run_mode = RunMode::Agent,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
