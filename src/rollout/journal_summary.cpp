#include "rollout/journal_summary.h"

#include <fcntl.h>

#include <algorithm>

#include "rollout/journal.h"
#include "support/file_lock.h"

namespace bunraku::rollout {
namespace {

EpochMillis time_of_record(const Message& record) { return parse_iso_time(record.get("time").string_or()).value_or(0); }

bool is_journal_held(const std::string& journal) {
  const std::string path = journal + ".lock";
  return is_file(path) && find_lock_holder(open_file(path, O_RDONLY, "open"), path);
}

std::vector<JournalSummary::Stage> stages_in_header(const Message& header) {
  const Array names = header.get("stage_names").array_or_empty();
  std::vector<JournalSummary::Stage> stages;
  for (const Value& nodes : header.get("stages").array_or_empty()) {
    JournalSummary::Stage& stage = stages.emplace_back();
    if (stages.size() <= names.size()) stage.name = names[stages.size() - 1].string_or();
    for (const Value& name : flatten(nodes)) stage.nodes.push_back({name.string_or()});
  }
  return stages;
}

void follow_record(const Message& record, EpochMillis time, JournalSummary::Stage& stage) {
  if (record.is("ready")) stage.ready = true;
  const std::string name = record.get("node").string_or();
  const auto node = std::ranges::lower_bound(stage.nodes, name, {}, &JournalSummary::Node::name);
  const std::optional<NodeState> state = state_named(record.get("state").string_or());
  if (node == stage.nodes.end() || node->name != name || !state) return;
  node->state = *state;
  node->updated = time;
  if (is_at_work(*state) || node->started == 0) node->started = time;
}

}  // namespace

JournalSummary JournalSummary::read(const std::string& path) {
  // First, so that a rollout that ends meanwhile is never taken for one that was interrupted.
  JournalSummary summary{.running = is_journal_held(path)};
  const std::vector<Message> records = parse_journal(read_file(path), path);
  if (records.empty()) return summary;
  summary.stages = stages_in_header(records.front());
  summary.started = time_of_record(records.front());
  Stage* repeated = nullptr;
  for (const Message& record : records) {
    summary.updated = time_of_record(record);
    const size_t position = static_cast<size_t>(record.get("stage").integer_or()) - 1;
    if (position >= summary.stages.size()) continue;
    // A stage that must run again shows why it stopped, until it does run again.
    if (repeated != nullptr) {
      for (Node& node : repeated->nodes) node = {std::move(node.name)};
    }
    repeated = record.is("repeat") ? &summary.stages[position] : nullptr;
    follow_record(record, summary.updated, summary.stages[position]);
  }
  return summary;
}

}  // namespace bunraku::rollout
