#include <cmath>

#include "rollout/node_work.h"
#include "store/report_censor.h"
#include "store/store.h"
#include "store/stored_secrets.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// SECONDS PROGRAM [FLAG...]. An empty PROGRAM stands for bunraku, or else puppet.
constexpr std::string_view kAgentScript = R"sh(
limit=$1 program=$2
shift 2
[ -n "$program" ] || program=$(command -v bunraku || command -v puppet) ||
  fail 'it has neither bunraku nor puppet in its PATH; install one, or name it as the program'
run_limited "$limit" "$program" agent "$@"
)sh";

std::vector<std::string> agent_arguments(const RunOptions& options, const std::string& job) {
  const auto seconds = static_cast<int64_t>(std::ceil(options.timeout));
  std::vector<std::string> arguments{std::to_string(seconds), options.program_on_node()};
  for (std::string& flag : options.setting_flags()) arguments.push_back(std::move(flag));
  // A cached catalog would lack the very change that is being rolled out.
  arguments.insert(arguments.end(),
                   {"--onetime", "--no-daemonize", "--no-splay", "--no-usecacheonfailure", "--no-use_cached_catalog",
                    "--detailed-exitcodes", "--summarize", "--color=false", "--logdest=console", "--waitforcert=0",
                    "--waitforlock=1", fmt::format("--maxwaitforlock={}", seconds + 1)});
  // Neither agent has a flag for this, so each is told to look for the file where there is none.
  if (options.ignore_disabled) arguments.emplace_back("--agent_disabled_lockfile=/proc/agent_disabled.lock");
  if (!job.empty()) arguments.insert(arguments.end(), {"--job-id", job});
  return arguments;
}

std::optional<std::string> reason_for_skipping(const AgentOutput& output) {
  constexpr std::string_view kOpening =
      "Skipping run of Puppet configuration client; administratively disabled (Reason: '";
  for (const log::Entry& entry : output.entries) {
    if (entry.message.starts_with(kOpening))
      return entry.message.substr(0, entry.message.rfind("');")).substr(kOpening.size());
  }
  return std::nullopt;
}

/// The node has been changed by now, so a store that is down costs only the messages of its log.
Value without_servers_secrets(const Settings& settings, const Value& report) {
  try {
    return without_remembered_secrets(*open_store(settings, StoreAccess::Read), report);
  } catch (const Error& error) {
    log::warning("withholding the node's log, since its secrets are not known: " + error.message());
    return withhold_report_text(report);
  }
}

Outcome run_agent(const NodeWork& work, const std::string& job) {
  transport::Connection connection(work.stage.options.connection, work.node, kAgentScript,
                                   agent_arguments(work.stage.options, job));
  work.enter(NodeState::Applying);
  const transport::CommandResult result = connection.await_command();
  const AgentOutput output = AgentOutput::parse(utf8::scrub(result.output));
  if (const auto reason = reason_for_skipping(output); reason && result.status == 1) return Outcome::disabled(*reason);
  write_censored_log(output.entries, Hash{{"host", Value::string(work.node)}},
                     [&](const Value& report) { return without_servers_secrets(work.settings, report); });
  if (result.timed_out()) return {NodeState::TimedOut, "the agent was stopped"};
  if (result.status == 0 || result.status == 2) return {NodeState::Converged, "", output.tally};
  if (result.status == 4 || result.status == 6) return {NodeState::Failed, "", output.tally};
  return {NodeState::Failed, fmt::format("the agent ended with status {}", result.status)};
}

std::optional<log::Level> level_of_label(std::string_view label) {
  return label == "Error" ? log::Level::Err : log::parse_level(ascii_lower(label));
}

void count_figure(std::string_view section, std::string_view name, int64_t figure, Tally& tally) {
  if (section == "Resources" && name == "Changed") tally.changed = figure;
  if (section == "Resources" && (name == "Failed" || name == "Failed to restart")) tally.failed += figure;
  if (section == "Events" && name == "Noop") tally.pending = figure;
}

}  // namespace

AgentOutput AgentOutput::parse(std::string_view text) {
  const Regex& heading = Regex::get(R"(\A(Application|Changes|Events|Resources|Time|Version):\z)");
  AgentOutput output;
  std::string_view section;
  for (const std::string_view line : split(trim(text), "\n")) {
    const std::string_view label = line.substr(0, line.find(": "));
    const std::string_view rest = line.substr(std::min(label.size() + 2, line.size()));
    if (heading.matches(line)) {
      section = line.substr(0, line.size() - 1);
    } else if (!section.empty() && line.starts_with(' ')) {
      count_figure(section, trim(label), leading_integer(rest).value_or(0), output.tally);
    } else if (const std::optional<log::Level> level = level_of_label(label)) {
      section = {};
      output.entries.push_back({.level = *level, .message = std::string(rest)});
    } else if (output.entries.empty()) {
      output.entries.push_back({.level = log::Level::Warning, .message = std::string(line)});
    } else {
      output.entries.back().message.append("\n").append(line);
    }
  }
  return output;
}

Outcome converge_agent(const NodeWork& work) {
  const RunOptions& options = work.stage.options;
  if (work.stage.extras.empty()) return run_agent(work, std::string(options.is_noop() ? kNoopJob : ""));
  const std::unique_ptr<Store> store = open_store(work.settings, StoreAccess::Write);
  const auto lifetime = static_cast<EpochMillis>((options.connection.connect_timeout + options.timeout) * 1000);
  const std::string job = store->open_job(work.node, work.stage.extras, epoch_millis() + lifetime, options.is_noop());
  Outcome outcome;
  try {
    outcome = run_agent(work, job);
  } catch (const Error&) {
    store->close_job(job);
    throw;
  }
  if (!store->close_job(job) && outcome.state == NodeState::Converged) {
    outcome.state = NodeState::Failed;
    outcome.detail = "it ran without the stage's classes and data: its server is not a bunraku server on this store";
  }
  return outcome;
}

}  // namespace bunraku::rollout
