// `run` and `rollout`, and `receive`, which they start on a masterless node.

#include <algorithm>

#include "cli/affected_nodes.h"
#include "cli/command.h"
#include "cli/node_selectors.h"
#include "rollout/receiver.h"
#include "rollout/runner.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

/// Each has the name of a plan's key.
constexpr auto kRunOptionFlags = std::to_array<Flag>({
    {"mode", "MODE", "masterless (the default), or agent to run each node's own agent"},
    {"transport", "HOW", "ssh (the default), or local to run every node on this machine"},
    {"ssh-user", "NAME", "Log in as this user"},
    {"ssh-config", "FILE", "Give ssh this configuration file"},
    {"sudo", "", "Become root on the nodes with sudo"},
    {"ignore-disabled", "", "Also run nodes whose agent is disabled"},
    {"program", "PATH", "The bunraku, or for agents the puppet, to run on the nodes"},
    {"node-setting", "NAME=VALUE", "A setting for the runs on the nodes; may be repeated"},
    {"concurrency", "N", "The most nodes at work at once (32)"},
    {"timeout", "TIME", "The limit for one node's run (30m)"},
    {"connect-timeout", "TIME", "The limit for a node's first answer (30s)"},
    kAffectedByFlag,
    kRepositoryFlag,
    kInstalledModulesFlag,
    kFullFlag,
    {"plan", "", "Print who would run when, and touch no node"},
    {"json", "", "Print events as JSON, one a line"},
});

template <size_t First, size_t Second>
constexpr auto joined_flags(const std::array<Flag, First>& first, const std::array<Flag, Second>& second) {
  std::array<Flag, First + Second> all;
  std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), all.begin()));
  return all;
}

constexpr auto kRunFlags = joined_flags(
    with_node_selectors({{"add", "NAME", "Also this node, which need not be known yet"}}), kRunOptionFlags);
constexpr auto kRolloutFlags = joined_flags(std::to_array<Flag>({
                                                {"resume", "", "Go on where the last rollout of this plan stopped"},
                                                {"journal", "FILE", "Keep the journal here, and not under statedir"},
                                            }),
                                            kRunOptionFlags);
constexpr Flag kReceiveFlags[] = {{"protocol", "", "Print the version of the protocol"}};

Hash run_option_flags(const Invocation& invocation) {
  Hash flags;
  for (const std::string_view name :
       {"mode", "transport", "ssh-user", "ssh-config", "program", "concurrency", "timeout", "connect-timeout"}) {
    if (const auto value = invocation.value(name))
      flags.set(name == "ssh-user" ? "user" : replace_all(name, "-", "_"), Value::string(*value));
  }
  if (invocation.has("sudo")) flags.set("sudo", Value::boolean(true));
  if (invocation.has("ignore-disabled")) flags.set("ignore_disabled", Value::boolean(true));
  Hash settings;
  for (const std::string& pair : invocation.values("node-setting")) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) throw invocation.usage_error("--node-setting takes NAME=VALUE");
    settings.set(pair.substr(0, equals), Value::string(pair.substr(equals + 1)));
  }
  return flags.set("settings", Value::hash(std::move(settings)));
}

/// Nodes that are chosen from an inventory would otherwise be compiled without its classes.
void classify_by_given_inventory(Settings& settings) {
  if (settings.given_by_flag("inventory") && !settings.given("node_terminus"))
    settings.set("node_terminus", "inventory");
}

int run_or_print(const Invocation& invocation, rollout::Schedule& schedule, rollout::Journal* journal) {
  if (invocation.has("plan")) {
    print_line(invocation.has("json") ? to_json(rollout::schedule_to_data(schedule))
                                      : rollout::describe_schedule(schedule));
    return finish(0);
  }
  const auto view = invocation.has("json") ? rollout::make_json_view() : rollout::make_text_view();
  if (rollout::run_rollout_plan(invocation.settings, schedule, journal, *view) != rollout::Ending::Finished)
    return finish(1);
  for (const rollout::StageRun& stage_run : schedule) {
    for (const rollout::NodeRun& node : stage_run.nodes) {
      if (invocation.settings.boolean("noop") && node.tally && node.tally->pending > 0) return finish(2);
    }
  }
  return finish(0);
}

int run_on_nodes(Invocation& invocation) {
  classify_by_given_inventory(invocation.settings);
  NodeSelection selection = node_selection(invocation, invocation.words);
  if (selection.empty() && !invocation.has("add")) throw invocation.usage_error("say which nodes to run; '*' is all");
  rollout::RolloutPlan plan =
      rollout::plan_for_run(std::move(selection), invocation.values("add"), run_option_flags(invocation));
  rollout::pass_on_settings(invocation.settings, plan);
  rollout::Schedule schedule = rollout::choose_nodes(invocation.settings, plan, affected_nodes_by_diff(invocation));
  rollout::prepare_schedule(invocation.settings, schedule);
  return run_or_print(invocation, schedule, nullptr);
}

int run_rollout(Invocation& invocation) {
  classify_by_given_inventory(invocation.settings);
  const Settings& settings = invocation.settings;
  if (invocation.words.size() != 1) throw invocation.usage_error("name one plan");
  const bool dry_run = invocation.has("plan") || settings.boolean("noop");
  const bool resume = invocation.has("resume");
  if (dry_run && resume) throw invocation.usage_error("--resume goes with neither --plan nor --noop");
  const std::string& path = invocation.words.front();
  rollout::RolloutPlan plan = rollout::read_plan(path, run_option_flags(invocation));
  rollout::pass_on_settings(settings, plan);
  for (const std::string& revision : invocation.values("affected-by")) {
    for (rollout::Stage& stage : plan.stages) {
      if (!stage.selection.empty()) stage.selection.affected_by.push_back(revision);
    }
  }
  std::optional<rollout::Journal> journal;
  if (!dry_run)
    journal.emplace(
        absolute_path(invocation.value("journal").value_or(rollout::Journal::default_path(settings, path))));
  rollout::Schedule schedule = journal && resume
                                   ? journal->resume(plan)
                                   : rollout::choose_nodes(settings, plan, affected_nodes_by_diff(invocation));
  rollout::prepare_schedule(settings, schedule);
  if (journal && !resume) journal->begin(plan, schedule);
  return run_or_print(invocation, schedule, journal ? &*journal : nullptr);
}

int run_receive(Invocation& invocation) {
  if (!invocation.has("protocol")) return finish(rollout::receive_run(invocation.settings));
  print_line(std::to_string(rollout::kProtocolVersion));
  return finish(0);
}

}  // namespace

constexpr Command kRunCommand{
    .name = "run",
    .summary = "Converge a set of nodes now, over ssh",
    .usage = "run [GLOB...] [--class NAME] [--fact PATH=VALUE] [--noop]",
    .example = "run 'web*' --sudo --noop\nrun --class ntp --mode agent --concurrency 5",
    .flags = kRunFlags,
    .run = run_on_nodes,
};

constexpr Command kRolloutCommand{
    .name = "rollout",
    .summary = "Converge nodes in the ordered stages of a plan",
    .usage = "rollout PLAN.yaml [--plan | --noop | --resume]",
    .example = "rollout cluster.yaml --plan\nrollout cluster.yaml --resume",
    .flags = kRolloutFlags,
    .run = run_rollout,
};

constexpr Command kReceiveCommand{
    .name = "receive",
    .summary = "The node's side of run and rollout, which start it themselves",
    .usage = "receive [--protocol]",
    .example = "receive --protocol",
    .flags = kReceiveFlags,
    .run = run_receive,
};

}  // namespace bunraku::cli
