#include "rollout/runner.h"

#include <algorithm>
#include <csignal>

#include "environment/settings.h"
#include "rollout/crew.h"
#include "rollout/node_work.h"
#include "rollout/program_copy.h"
#include "support/clock.h"
#include "support/plural.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr double kTickSeconds = 0.1;

volatile std::sig_atomic_t rollout_interrupted = 0;

extern "C" void on_rollout_signal(int /*number*/) { rollout_interrupted = 1; }

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks us to carry on.
    if (std::signal(number, on_rollout_signal) == SIG_IGN && number == SIGHUP) (void)std::signal(number, SIG_IGN);
  }
}

/// "a (failed), b (unreachable)", for the first few that pass `test`.
std::string list_nodes(const StageRun& turn, bool (*test)(NodeState)) {
  constexpr size_t kMostNamed = 20;
  std::vector<std::string> named;
  for (const NodeRun& node : turn.nodes) {
    if (test(node.state) && named.size() < kMostNamed) {
      named.push_back(fmt::format("{} ({})", node.name, replace_all(state_name(node.state), "_", " ")));
    }
  }
  const size_t more = turn.count(test) - named.size();
  return join(named, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

class StageRunner final : Crew::Listener {
 public:
  StageRunner(const Settings& settings, StageRun& turn, size_t position, Journal* journal, View& view,
              const ProgramCopy* copy)
      : settings_(settings),
        turn_(turn),
        stage_(*turn.stage),
        position_(position),
        journal_(journal),
        view_(view),
        copy_(copy),
        checking_(!settings.boolean("noop")) {}

  /// Why the stage is not ready; empty if it is.
  std::string run() {
    const std::vector<Batch> batches = turn_.batches();
    std::vector<size_t> order(batches.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = i;
    // Nodes that a killed rollout left in the middle must be well again before any other is disturbed.
    std::stable_partition(order.begin(), order.end(), [&](size_t i) { return was_left_open(batches[i]); });
    for (const size_t i : order) {
      if (!must_stop()) run_batch(batches[i], i + 1);
    }
    if (rollout_interrupted == 0 && !must_stop() && turn_.count(is_failure) < turn_.nodes.size()) return check_once();
    return rollout_interrupted != 0 ? "interrupted" : list_nodes(turn_, is_failure);
  }

 private:
  bool was_left_open(Batch batch) const {
    for (size_t i = batch.begin; i < batch.end; ++i) {
      if (turn_.nodes[i].left_running || turn_.nodes[i].state == NodeState::Converged) return true;
    }
    return false;
  }

  bool must_stop() const {
    return rollout_interrupted != 0 || canary_failed_ || failures_ > stage_.tolerate.rounded_down(turn_.nodes.size());
  }

  void run_batch(Batch batch, size_t number) {
    const auto in_state = [&](NodeState state) {
      std::vector<size_t> found;
      for (size_t i = batch.begin; i < batch.end; ++i) {
        if (turn_.nodes[i].state == state) found.push_back(i);
      }
      return found;
    };
    if (in_state(NodeState::Done).size() == batch.end - batch.begin) return;
    in_canary_ = batch.canary;
    view_.begin_batch(turn_, batch, number);
    work_through(in_state(NodeState::Waiting), [&](size_t node) { start_run(node); });
    // No member of a quorum is ready until all have started.
    work_through(in_state(NodeState::Converged), [&](size_t node) { start_checks(node, false); });
  }

  /// After too many failures no more are started, and those at work are seen to their end.
  void work_through(const std::vector<size_t>& nodes, FunctionRef<void(size_t)> start) {
    for (size_t next = 0; rollout_interrupted == 0;) {
      while (next < nodes.size() && crew_.size() < stage_.access.concurrency && !must_stop()) start(nodes[next++]);
      if (crew_.size() == 0) break;
      view_.refresh();
      crew_.listen(kTickSeconds, *this);
    }
  }

  NodeWork work_for(size_t node, Progress& progress) const {
    return {settings_, stage_, turn_.nodes[node].name, turn_.nodes[node].environment, progress};
  }

  void start_run(size_t node) {
    on_progress(node, {NodeState::Connecting});
    record(node);
    crew_.start(node, stage_.access.timeout, [&](Progress& progress) {
      const NodeWork work = work_for(node, progress);
      return stage_.access.mode == Mode::Agent ? converge_agent(work) : converge_masterless(work, copy_);
    });
  }

  void start_checks(size_t node, bool once) {
    double seconds = 0;
    for (const Check& check : stage_.checks) seconds += check.once == once ? check.timeout : 0;
    crew_.start(node, seconds, [&](Progress& progress) { return await_readiness(work_for(node, progress), once); });
  }

  std::string check_once() {
    if (!checking_ || !stage_.has_checks(true)) return "";
    const auto first = std::find_if(turn_.nodes.begin(), turn_.nodes.end(),
                                    [](const NodeRun& node) { return node.state == NodeState::Done; });
    work_through({static_cast<size_t>(first - turn_.nodes.begin())}, [&](size_t node) { start_checks(node, true); });
    if (rollout_interrupted != 0) return "interrupted";
    if (first->state == NodeState::Done) return "";
    if (journal_ != nullptr) journal_->record_repeat(position_);
    return first->detail;
  }

  void record(size_t node) {
    if (journal_ != nullptr) journal_->record_node(position_, turn_.nodes[node]);
  }

  void on_progress(size_t id, const Outcome& outcome) override {
    NodeRun& node = turn_.nodes[id];
    node.state = outcome.state;
    node.detail = outcome.detail;
    if (outcome.tally) node.tally = outcome.tally;
    if (node.state == NodeState::Converged && !(checking_ && stage_.has_checks(false))) {
      node.state = NodeState::Done;
      if (stage_.has_checks(false)) node.detail = "not checked";
    }
    if (node.started == 0) node.started = monotonic_seconds();
    node.ended = is_at_work(node.state) ? 0 : monotonic_seconds();
    if (!is_at_work(node.state)) record(id);
    if (is_failure(node.state)) {
      ++failures_;
      canary_failed_ = canary_failed_ || in_canary_;
    }
    view_.show_state(turn_, node);
  }

  void on_log(size_t id, const log::Entry& entry) override { view_.show_log(turn_, turn_.nodes[id], entry); }

  const Settings& settings_;
  StageRun& turn_;
  const Stage& stage_;
  size_t position_;
  Journal* journal_;
  View& view_;
  const ProgramCopy* copy_;
  bool checking_;
  size_t failures_ = 0;
  bool in_canary_ = false;
  bool canary_failed_ = false;
  Crew crew_;
};

bool may_need_copy(const ConnectionOptions& access) {
  return access.mode == Mode::Masterless && access.program_on_node().empty();
}

std::string summary_of(const Schedule& schedule, double seconds) {
  size_t changed = 0;
  size_t pending = 0;
  size_t unchanged = 0;
  const auto was_skipped = [](NodeState state) { return state == NodeState::Disabled; };
  const auto has_failed = [](NodeState state) { return is_failure(state) && state != NodeState::Disabled; };
  std::vector<std::string> failures;
  std::vector<std::string> skipped;
  for (const StageRun& turn : schedule) {
    if (turn.count(has_failed) > 0) failures.push_back(list_nodes(turn, has_failed));
    if (turn.count(was_skipped) > 0) skipped.push_back(list_nodes(turn, was_skipped));
    for (const NodeRun& node : turn.nodes) {
      if (node.tally && !is_failure(node.state))
        ++(node.tally->changed > 0 ? changed : node.tally->pending > 0 ? pending : unchanged);
    }
  }
  std::string text = fmt::format("Finished in {}: {} with changes, {} without", format_seconds(seconds),
                                 counted(changed, "run"), unchanged);
  if (pending > 0) text += fmt::format(", {} with changes held back", pending);
  if (!skipped.empty()) text += "; skipped: " + join(skipped, ", ");
  return failures.empty() ? text : text + "; failed: " + join(failures, ", ");
}

std::string interruption_of(const StageRun& turn) {
  const auto is_running = [](NodeState state) { return state == NodeState::Applying; };
  return turn.count(is_running) == 0 ? "interrupted"
                                     : "interrupted; these runs go on to their end: " + list_nodes(turn, is_running);
}

}  // namespace

Ending run_rollout_plan(const Settings& settings, Schedule& schedule, Journal* journal, View& view) {
  catch_interruptions();
  const double started = monotonic_seconds();
  std::optional<ProgramCopy> copy;
  view.begin(schedule);
  for (size_t position = 0; position < schedule.size(); ++position) {
    StageRun& turn = schedule[position];
    view.begin_stage(turn);
    if (turn.ready) continue;
    if (!copy && may_need_copy(turn.stage->access)) copy.emplace();
    const std::string reason = StageRunner(settings, turn, position, journal, view, copy ? &*copy : nullptr).run();
    turn.ready = reason.empty();
    if (turn.ready && journal != nullptr) journal->record_ready(position);
    view.end_stage(turn, reason);
    // `run` has a stage without a name, which carries on after any failure and fails all the same.
    if (turn.stage->name.empty() && rollout_interrupted == 0 && turn.count(is_failure) > 0) {
      view.end(Ending::Failed, summary_of(schedule, monotonic_seconds() - started));
      return Ending::Failed;
    }
    if (turn.ready) continue;
    const Ending ending = rollout_interrupted != 0 ? Ending::Interrupted : Ending::Failed;
    const std::string summary = ending == Ending::Interrupted
                                    ? interruption_of(turn)
                                    : fmt::format("stopped at the stage '{}': {}", turn.stage->name, reason);
    view.end(ending, summary + (journal != nullptr ? "\nthe same command with --resume goes on from here" : ""));
    return ending;
  }
  view.end(Ending::Finished, summary_of(schedule, monotonic_seconds() - started));
  return Ending::Finished;
}

}  // namespace bunraku::rollout
