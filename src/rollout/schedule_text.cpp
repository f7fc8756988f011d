// What `--plan` prints.

#include "rollout/schedule.h"
#include "support/plural.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

std::string describe_stage(const StageRun& stage_run) {
  const Stage& stage = *stage_run.stage;
  std::string text = fmt::format("{}, {} {}", counted(stage_run.nodes.size(), "node"),
                                 stage.options.mode == Mode::Agent ? "as agents" : "masterless",
                                 stage.options.connection.transport == Transport::Ssh ? "over ssh" : "on this machine");
  const size_t tolerated = stage.tolerate.rounded_down(stage_run.nodes.size());
  if (tolerated > 0 && !stage.name.empty()) text += ", tolerating " + counted(tolerated, "failure");
  text += "\n";
  for (const auto& [label, entries] :
       {std::pair("classes", &stage.extras.classes), std::pair("data", &stage.extras.data)}) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : *entries) keys.emplace_back(key.as_string());
    if (!keys.empty()) text += fmt::format("  {}: {}\n", label, join(keys, ", "));
  }
  size_t number = 0;
  for (const Batch batch : stage_run.batches()) {
    text +=
        fmt::format("  batch {}{}: {}\n", ++number, batch.canary ? " (canary)" : "", join(stage_run.names(batch), " "));
  }
  for (const Check& check : stage.checks) {
    text += fmt::format("  after {}: {}, within {}\n", check.once ? "the last batch" : "each batch", check.describe(),
                        format_seconds(check.timeout));
  }
  return text;
}

}  // namespace

std::string describe_schedule(const Schedule& schedule) {
  std::string text;
  for (size_t i = 0; i < schedule.size(); ++i) {
    const std::string& name = schedule[i].stage->name;
    if (!name.empty()) text += fmt::format("{}Stage {} of {}, {}: ", i > 0 ? "\n" : "", i + 1, schedule.size(), name);
    text += describe_stage(schedule[i]);
  }
  return text;
}

Value schedule_to_data(const Schedule& schedule) {
  Array stages;
  for (const StageRun& stage_run : schedule) {
    Array batches;
    for (const Batch batch : stage_run.batches()) batches.push_back(Value::strings(stage_run.names(batch)));
    std::vector<std::string> checks;
    checks.reserve(stage_run.stage->checks.size());
    for (const Check& check : stage_run.stage->checks) checks.push_back(check.describe());
    Hash stage;
    stage.set("name", Value::string(stage_run.stage->name))
        .set("mode", Value::string(stage_run.stage->options.mode == Mode::Agent ? "agent" : "masterless"))
        .set("batches", Value::array(std::move(batches)))
        .set("checks", Value::strings(checks));
    stages.push_back(Value::hash(std::move(stage)));
  }
  return Value::array(std::move(stages));
}

}  // namespace bunraku::rollout
