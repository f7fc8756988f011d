#include "rollout/runner.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "rollout/node_work.h"
#include "rollout/program_copy.h"
#include "support/clock.h"
#include "support/packing.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr double kTickSeconds = 0.1;
/// A node that is out of time needs a moment to stop its run and say so.
constexpr double kWorkerGrace = 5;

enum class Job : uint8_t { Converge, CheckNode, CheckOnce };

volatile std::sig_atomic_t rollout_interrupted = 0;

extern "C" void on_rollout_signal(int /*number*/) { rollout_interrupted = 1; }

void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup asks us to carry on.
    if (std::signal(number, on_rollout_signal) == SIG_IGN && number == SIGHUP) (void)std::signal(number, SIG_IGN);
  }
}

/// "a (failed), b (unreachable)", for the first few that pass `test`.
std::string list_nodes(const StageRun& stage_run, bool (*test)(NodeState)) {
  constexpr size_t kMostNamed = 20;
  std::vector<std::string> named;
  for (const NodeRun& node : stage_run.nodes) {
    if (test(node.state)) named.push_back(fmt::format("{} ({})", node.name, state_words(node.state)));
  }
  return some_names(named, kMostNamed);
}

class StageRunner final : WorkerPool::Task {
 public:
  StageRunner(const Settings& settings, StageRun& stage_run, size_t position, Journal* journal, View& view,
              const ProgramCopy* copy)
      : settings_(settings),
        stage_run_(stage_run),
        stage_(*stage_run.stage),
        position_(position),
        journal_(journal),
        view_(view),
        copy_(copy),
        checking_(!settings.boolean("noop")),
        // A run on this machine descends from its worker, and must go on to its end like any other.
        pool_(*this, {.workers = stage_.options.concurrency,
                      .jobs_per_worker = 1,
                      .relays_log = true,
                      .kills_descendants = false}) {}

  /// Why the stage is not ready; empty if it is.
  std::string run() {
    if (stage_run_.nodes.empty()) return "";
    const std::vector<Batch> batches = stage_run_.batches();
    std::vector<size_t> order(batches.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = i;
    // Nodes that a killed rollout left in the middle must be well again before any other is disturbed.
    std::stable_partition(order.begin(), order.end(), [&](size_t i) { return was_left_open(batches[i]); });
    for (const size_t i : order) {
      if (!must_stop()) run_batch(batches[i], i + 1);
    }
    if (rollout_interrupted == 0 && !must_stop() && stage_run_.count(is_failure) < stage_run_.nodes.size())
      return check_once();
    return rollout_interrupted != 0 ? "interrupted" : list_nodes(stage_run_, is_failure);
  }

 private:
  bool was_left_open(Batch batch) const {
    const auto is_open = [](const NodeRun& node) { return node.left_running || node.state == NodeState::Converged; };
    return std::ranges::any_of(stage_run_.nodes_in(batch), is_open);
  }

  bool must_stop() const {
    return rollout_interrupted != 0 || canary_failed_ ||
           failures_ > stage_.tolerate.rounded_down(stage_run_.nodes.size());
  }

  void run_batch(Batch batch, size_t number) {
    const auto in_state = [&](NodeState state) {
      std::vector<size_t> found;
      for (size_t i = batch.begin; i < batch.end; ++i) {
        if (stage_run_.nodes[i].state == state) found.push_back(i);
      }
      return found;
    };
    if (in_state(NodeState::Done).size() == batch.end - batch.begin) return;
    in_canary_ = batch.canary;
    view_.begin_batch(stage_run_, batch, number);
    work_through(in_state(NodeState::Waiting), Job::Converge);
    // No member of a quorum is ready until all have started.
    work_through(in_state(NodeState::Converged), Job::CheckNode);
  }

  /// After too many failures no more are started, and those at work are seen to their end.
  void work_through(const std::vector<size_t>& nodes, Job job) {
    for (size_t next = 0; rollout_interrupted == 0;) {
      while (next < nodes.size() && pool_.unfinished() < stage_.options.concurrency && !must_stop())
        start(nodes[next++], job);
      if (pool_.unfinished() == 0) break;
      view_.refresh();
      // Every failure so far must count before another node starts.
      for (auto ended = pool_.next(kTickSeconds); ended; ended = pool_.next(0)) {
        update(ended->id, Outcome::of_job(*ended, stage_run_.nodes[ended->id].state));
      }
    }
  }

  /// A job keeps to its own timeouts, which gives better messages. The pool's limit is for one that hangs.
  void start(size_t node, Job job) {
    double seconds = 0;
    for (const Check& check : stage_.checks) seconds += check.once == (job == Job::CheckOnce) ? check.timeout : 0;
    if (job == Job::Converge) {
      seconds = stage_.options.timeout;
      update(node, {NodeState::Connecting});
      record(node);
    }
    pool_.submit(node, packed(node, job), 0, seconds + kWorkerGrace);
  }

  std::string perform(size_t /*team*/, std::string_view bytes) override {
    // Ctrl-C is for the rollout alone.
    setsid();
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) (void)std::signal(number, SIG_DFL);
    Unpacker in(bytes);
    const NodeRun& node = stage_run_.nodes[in.get<size_t>()];
    const NodeWork work{settings_, stage_, node.name, node.environment, *this};
    const Job job = in.get<Job>();
    try {
      if (job != Job::Converge) return await_readiness(work, job == Job::CheckOnce).pack();
      return (stage_.options.mode == Mode::Agent ? converge_agent(work) : converge_masterless(work, copy_)).pack();
    } catch (const Error& error) {
      // Only this process has the whole files, in which rendering looks for invisible characters.
      return Outcome::of_error(error).pack();
    }
  }

  std::string check_once() {
    if (!checking_ || !stage_.has_checks(true)) return "";
    const auto first = std::ranges::find(stage_run_.nodes, NodeState::Done, &NodeRun::state);
    work_through({static_cast<size_t>(first - stage_run_.nodes.begin())}, Job::CheckOnce);
    if (rollout_interrupted != 0) return "interrupted";
    if (first->state == NodeState::Done) return "";
    if (journal_ != nullptr) journal_->record_repeat(position_);
    return first->detail;
  }

  void record(size_t node) {
    if (journal_ != nullptr) journal_->record_node(position_, stage_run_.nodes[node]);
  }

  void on_progress(uint64_t id, std::string_view progress) override { update(id, Outcome::unpack(progress)); }

  void update(size_t id, const Outcome& outcome) {
    NodeRun& node = stage_run_.nodes[id];
    node.state = outcome.state;
    node.detail = utf8::scrub(outcome.detail);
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
    view_.show_state(stage_run_, node);
  }

  /// Commands print whatever bytes they like, and the views need UTF-8.
  void on_log(uint64_t id, const log::Entry& entry) override {
    view_.show_log(stage_run_, stage_run_.nodes[id],
                   {.level = entry.level, .source = utf8::scrub(entry.source), .message = utf8::scrub(entry.message)});
  }

  const Settings& settings_;
  StageRun& stage_run_;
  const Stage& stage_;
  size_t position_;
  Journal* journal_;
  View& view_;
  const ProgramCopy* copy_;
  bool checking_;
  size_t failures_ = 0;
  bool in_canary_ = false;
  bool canary_failed_ = false;
  WorkerPool pool_;
};

bool may_need_copy(const RunOptions& options) {
  return options.mode == Mode::Masterless && options.program_on_node().empty();
}

std::string summary_of(const Schedule& schedule, double seconds) {
  size_t changed = 0;
  size_t pending = 0;
  size_t unchanged = 0;
  const auto was_skipped = [](NodeState state) { return state == NodeState::Disabled; };
  const auto has_failed = [](NodeState state) { return is_failure(state) && state != NodeState::Disabled; };
  std::vector<std::string> failures;
  std::vector<std::string> skipped;
  for (const StageRun& stage_run : schedule) {
    if (stage_run.count(has_failed) > 0) failures.push_back(list_nodes(stage_run, has_failed));
    if (stage_run.count(was_skipped) > 0) skipped.push_back(list_nodes(stage_run, was_skipped));
    for (const NodeRun& node : stage_run.nodes) {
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

std::string interruption_of(const StageRun& stage_run) {
  const auto is_running = [](NodeState state) { return state == NodeState::Applying; };
  return stage_run.count(is_running) == 0
             ? "interrupted"
             : "interrupted; these runs go on to their end: " + list_nodes(stage_run, is_running);
}

}  // namespace

Ending run_rollout_plan(const Settings& settings, Schedule& schedule, Journal* journal, View& view) {
  catch_interruptions();
  const double started = monotonic_seconds();
  std::optional<ProgramCopy> copy;
  view.begin(schedule);
  for (size_t position = 0; position < schedule.size(); ++position) {
    StageRun& stage_run = schedule[position];
    view.begin_stage(stage_run);
    if (stage_run.ready) continue;
    if (!copy && may_need_copy(stage_run.stage->options)) copy.emplace(settings);
    const std::string reason = StageRunner(settings, stage_run, position, journal, view, copy ? &*copy : nullptr).run();
    stage_run.ready = reason.empty();
    if (stage_run.ready && journal != nullptr) journal->record_ready(position);
    view.end_stage(stage_run, reason);
    // `run` has a stage without a name, which carries on after any failure and fails all the same.
    if (stage_run.stage->name.empty() && rollout_interrupted == 0 && stage_run.count(is_failure) > 0) {
      view.end(Ending::Failed, summary_of(schedule, monotonic_seconds() - started));
      return Ending::Failed;
    }
    if (stage_run.ready) continue;
    const Ending ending = rollout_interrupted != 0 ? Ending::Interrupted : Ending::Failed;
    const std::string summary = ending == Ending::Interrupted
                                    ? interruption_of(stage_run)
                                    : fmt::format("stopped at the stage '{}': {}", stage_run.stage->name, reason);
    view.end(ending, summary + (journal != nullptr ? "\nthe same command with --resume goes on from here" : ""));
    return ending;
  }
  view.end(Ending::Finished, summary_of(schedule, monotonic_seconds() - started));
  return Ending::Finished;
}

}  // namespace bunraku::rollout
