#include "rollout/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "support/clock.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::rollout {
namespace {

constexpr int64_t kJournalVersion = 1;

std::string journal_line(Message record) {
  return to_json(Value::hash(record.set("time", iso_time(epoch_millis())).fields())) + "\n";
}

Error damaged_journal(const std::string& path, size_t line) {
  return Error("journal-damaged", "this is not a rollout's journal, or it is damaged")
      .at(location_at_line(path, static_cast<int>(line)))
      .note("remove it, or name another with --journal, and start from the beginning");
}

Descriptor lock_journal(const std::string& journal) {
  const std::string path = journal + ".lock";
  make_parent_directories(path);
  Descriptor file = open_file(path, O_RDWR | O_CREAT, "open", 0600);
  const std::optional<LockHolder> holder = lock_for_process(file, path);
  if (!holder) return file;
  throw Error("rollout-running", "this plan is already being rolled out, by process {}", holder->process)
      .note("its journal is " + journal);
}

Descriptor open_for_appending(const std::string& path) { return open_file(path, O_WRONLY | O_APPEND, "open"); }

/// False if the record makes no sense.
bool replay(const Message& record, Schedule& schedule) {
  const auto stage = static_cast<size_t>(record.get("stage").integer_or() - 1);
  if (stage >= schedule.size()) return false;
  StageRun& stage_run = schedule[stage];
  if (record.is("ready")) stage_run.ready = true;
  if (record.is("repeat")) {
    for (NodeRun& node : stage_run.nodes) node.state = NodeState::Waiting;
  }
  if (!record.is("node")) return record.is("ready") || record.is("repeat");
  const std::string name = record.get("node").string_or();
  const auto node = std::ranges::lower_bound(stage_run.nodes, name, {}, &NodeRun::name);
  const std::optional<NodeState> state = state_named(record.get("state").string_or());
  if (node == stage_run.nodes.end() || node->name != name || !state) return false;
  node->left_running = is_at_work(*state);
  node->state = *state == NodeState::Done || *state == NodeState::Converged ? *state : NodeState::Waiting;
  return true;
}

/// The result has no stages yet, and only names that can be hosts.
Schedule replay_all(const std::vector<Message>& records, const std::string& path) {
  Schedule schedule;
  for (const Value& names : records.front().get("stages").array_or_empty()) {
    std::vector<NodeRun>& nodes = schedule.emplace_back().nodes;
    for (const Value& name : flatten(names)) check_host_name(nodes.emplace_back(NodeRun{name.string_or()}).name);
  }
  for (size_t i = 1; i < records.size(); ++i) {
    if (!replay(records[i], schedule)) throw damaged_journal(path, i + 1);
  }
  return schedule;
}

void warn_of_runs_left(const Schedule& earlier) {
  std::vector<std::string> names;
  for (const StageRun& stage_run : earlier) {
    for (const NodeRun& node : stage_run.nodes) {
      if (node.left_running) names.push_back(node.name);
    }
  }
  if (earlier.empty() || earlier.back().ready) return;
  log::warning("the last rollout of this plan did not finish; without --resume this one starts from the beginning" +
               (names.empty() ? "" : ", though a run may still be going on " + join(names, ", ")));
}

}  // namespace

Journal::Journal(std::string path) : path_(std::move(path)), lock_(lock_journal(path_)) {}

std::string Journal::default_directory(const Settings& settings) { return settings.string("statedir") + "/rollouts"; }

std::string Journal::default_path(const Settings& settings, const std::string& plan_path) {
  const std::string digest = hex_digest(Digest::Algorithm::Sha256, absolute_path(plan_path));
  return fmt::format("{}/{}-{}.journal", default_directory(settings), base_name(plan_path), digest.substr(0, 8));
}

std::vector<Message> parse_journal(std::string_view text, const std::string& path) {
  std::vector<Message> records;
  if (text.empty()) return records;
  std::vector<std::string_view> lines = split(text, "\n");
  lines.pop_back();
  for (const std::string_view line : lines) {
    if (!succeeds([&] { records.emplace_back(parse_json(line).hash_or_empty()); }))
      throw damaged_journal(path, records.size() + 1);
    if (records.size() > 1) continue;
    if (!records.front().is("rollout")) break;
    if (const int64_t version = records.front().get("version").integer_or(); version != kJournalVersion) {
      throw Error("journal-version", "{} is of version {}, and this bunraku reads only version {}", path, version,
                  kJournalVersion);
    }
  }
  if (records.empty() || !records.front().is("rollout")) throw damaged_journal(path, 1);
  return records;
}

/// None if there is no journal.
std::vector<Message> Journal::read_records() {
  const std::string text = read_file_if_present(path_).value_or("");
  std::vector<Message> records = parse_journal(text, path_);
  // What follows the last newline is a record that a crash cut short. The step after it was never taken.
  if (!records.empty() && truncate(path_.c_str(), static_cast<off_t>(text.rfind('\n') + 1)) != 0)
    throw system_failure("write", path_);
  return records;
}

void Journal::begin(const RolloutPlan& plan, const Schedule& schedule) {
  // Reading the file first also keeps a mistyped --journal from replacing some other file.
  if (const std::vector<Message> records = read_records(); !records.empty())
    warn_of_runs_left(replay_all(records, path_));
  const Value stages = array_from(schedule, [](const StageRun& stage) { return Value::strings(stage.names()); });
  const Value names = array_from(plan.stages, [](const Stage& stage) { return Value::string(stage.name); });
  Message header("rollout");
  header.set("version", kJournalVersion).set("plan", plan.digest).set("stages", stages).set("stage_names", names);
  write_file_atomically(path_, journal_line(header), 0600, {.sync_directory = true});
  file_ = open_for_appending(path_);
}

Schedule Journal::resume(const RolloutPlan& plan) {
  const std::vector<Message> records = read_records();
  if (records.empty()) throw Error("journal-missing", "there is no rollout to resume: {} does not exist", path_);
  if (records.front().get("plan").string_or() != plan.digest) {
    throw Error("plan-changed", "the plan has changed since the rollout that is to be resumed began")
        .note("put it back as it was, or leave out --resume to start from the beginning");
  }
  Schedule schedule = replay_all(records, path_);
  if (schedule.size() != plan.stages.size()) throw damaged_journal(path_, 1);
  for (size_t i = 0; i < schedule.size(); ++i) schedule[i].stage = &plan.stages[i];
  file_ = open_for_appending(path_);
  return schedule;
}

void Journal::append(size_t stage, Message record) {
  write_all(file_.get(), journal_line(record.set("stage", static_cast<int64_t>(stage) + 1)), path_);
  if (fdatasync(file_.get()) != 0) throw system_failure("write", path_);
}

void Journal::record_node(size_t stage, const NodeRun& node) {
  append(stage, Message("node").set("node", node.name).set("state", state_name(node.state)));
}

void Journal::record_ready(size_t stage) { append(stage, Message("ready")); }
void Journal::record_repeat(size_t stage) { append(stage, Message("repeat")); }

}  // namespace bunraku::rollout
