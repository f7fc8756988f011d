#include "preview/diff/comparison.h"

#include <algorithm>

#include "support/log.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kOldSide = 0;
constexpr size_t kNewSide = 1;
/// On how many nodes a change must hold through a second compile before it is believed on the rest.
constexpr int kTimesToHold = 3;
/// A choice among a few values may fall the same way twice, so an attribute that is unstable elsewhere gets this many.
constexpr int kMostRounds = 6;
constexpr size_t kMostWaitingBytes = 32 << 20;
constexpr double kClockWatchSeconds = 0.02;

using Changes = std::vector<Change>;

bool is_unstable(const Change& change) { return change.kind == Change::Kind::Unstable; }

/// A compile of either side tells whether the change reaches a node, and taking turns keeps both sides' workers busy.
size_t first_side(uint32_t node) { return node % 2; }

size_t fingerprint_of(const Change& change, std::string_view node) {
  return std::hash<std::string>()(without_node_name(identity_of(change), node)) + change.concealed;
}

/// The resource, and the attribute if it concerns only one.
std::string subject_of(const Change& change, std::string_view node) {
  const bool changed = change.kind == Change::Kind::Changed;
  return without_node_name(change.resource, node) + (changed ? change.attributes.front().name : change.detail);
}

}  // namespace

Comparison::Comparison(Side& before, Side& after, std::vector<std::string> nodes, const IgnoreRules& rules,
                       bool before_is_fixed, const Options& options, Sieve* sieve)
    : sides_{&before, &after},
      before_is_fixed_(before_is_fixed),
      sieve_(sieve),
      most_jobs_(pool_options(options, 2).workers * 6),
      comparer_(rules, before_is_fixed),
      tally_(std::move(nodes)),
      pool_(*this, pool_options(options, 2)) {}

std::string Comparison::perform(size_t team, std::string_view job) { return sides_[team]->perform(job); }

FleetDifference Comparison::run() {
  while (tallied_ < tally_.nodes().size()) {
    start_ready_nodes();
    std::optional<WorkerPool::Outcome> outcome = pool_.next(waiting_.empty() ? -1 : kClockWatchSeconds);
    stop_if_asked();
    if (outcome) take_outcome(std::move(*outcome));
  }
  log::show_progress("");
  if (sieve_ != nullptr) sieve_->save();
  FleetDifference difference = tally_.finish();
  difference.compiled_nodes = compiled_;
  return difference;
}

void Comparison::start(uint32_t node) {
  if (sieve_ == nullptr) return start_round(node);
  trials_[node].is_sifted = true;
  const bool has_records = sieve_->has_records(tally_.nodes()[node]);
  for (const size_t side : {kOldSide, kNewSide}) ask(node, side, !has_records && side == first_side(node));
}

void Comparison::ask(uint32_t node, size_t side, bool to_compile) {
  Trial& trial = trials_.at(node);
  const std::string& name = tally_.nodes()[node];
  ++trial.answers_due;
  trial.is_compiled[side] = to_compile;
  // Puppet's catalogs have the real values.
  const bool with_real_values = trial.has_real_values || before_is_fixed_;
  pool_.submit(node, to_compile ? Side::compile_job(Side::job(name, with_real_values)) : Side::identity_job(name),
               side);
}

void Comparison::take_outcome(WorkerPool::Outcome outcome) {
  const auto node = static_cast<uint32_t>(outcome.id);
  Trial& trial = trials_.at(node);
  const size_t side = outcome.team;
  if (trial.is_compiled[side]) {
    const std::string inputs = sides_[side]->take_inputs(outcome);
    trial.latest[side] = sides_[side]->unpack(std::move(outcome));
    if (sieve_ != nullptr) sieve_->add_report(trial.evidence, side, inputs, trial.latest[side]);
  } else {
    trial.evidence.identity[side] = Side::identity_in(outcome);
  }
  trial.last_second = std::time(nullptr);
  if (--trial.answers_due == 0) trial.is_sifted ? sift(node) : judge(node);
}

void Comparison::sift(uint32_t node) {
  Trial& trial = trials_.at(node);
  const std::string& name = tally_.nodes()[node];
  const size_t first = first_side(node);
  NodeDifference difference;
  const Sieve::Verdict verdict = trial.is_compiled[first]
                                     ? sieve_->judge_by_compile(name, trial.evidence, first, difference)
                                     : sieve_->judge_by_records(name, trial.evidence, difference);
  if (verdict == Sieve::Verdict::Unreached) return conclude(node, std::move(difference));
  if (!trial.is_compiled[first]) ask(node, first, true);
  if (verdict == Sieve::Verdict::NothingKnown) return;
  trial.is_sifted = false;
  trial.rounds = 1;
  ask(node, 1 - first, true);
}

void Comparison::start_round(uint32_t node) {
  Trial& trial = trials_[node];
  ++trial.rounds;
  for (const size_t side : {kOldSide, kNewSide}) {
    trial.earlier[side] = std::exchange(trial.latest[side], {});
    ask(node, side, true);
  }
}

void Comparison::start_ready_nodes() {
  while (!waiting_.empty() && trials_.at(waiting_.front()).last_second != std::time(nullptr)) {
    waiting_bytes_ -= trials_.at(waiting_.front()).latest[kNewSide].size * 2;
    start_round(waiting_.front());
    waiting_.pop_front();
  }
  while (started_ < tally_.nodes().size() && pool_.unfinished() < most_jobs_ && waiting_bytes_ < kMostWaitingBytes)
    start(started_++);
}

/// For a node of which at least one side has a problem.
void Comparison::judge_failure(uint32_t node) {
  Trial& trial = trials_.at(node);
  const auto& [before, after] = trial.latest;
  using enum Failure::State;
  using enum SideResult::Status;
  Failure failure = after.problem ? Failure{before.problem && !before_is_fixed_ ? Continues : Starts, *after.problem}
                                  : Failure{before_is_fixed_ ? Unmatched : Ends, *before.problem};
  if (before.status == FailedWithStandIns || after.status == FailedWithStandIns) {
    trial = {.has_real_values = true, .with_stand_ins = std::move(failure)};
    return start_round(node);
  }
  if (trial.with_stand_ins && (before.status == LacksKey || after.status == LacksKey)) {
    failure = std::move(*trial.with_stand_ins);
    failure.problem.details.push_back(stand_in_advice((after.status == LacksKey ? after : before).problem->message));
  }
  conclude(node, {std::move(failure)});
}

void Comparison::judge(uint32_t node) {
  const Trial& trial = trials_.at(node);
  const auto& [before, after] = trial.latest;
  if (before.problem || after.problem) return judge_failure(node);
  const SnapshotPair latest{*before.snapshot, *after.snapshot};
  Changes changes =
      trial.rounds == 1
          ? comparer_.compare(latest)
          : comparer_.compare(latest, {*trial.earlier[kOldSide].snapshot, *trial.earlier[kNewSide].snapshot});
  if (!needs_another_round(node, changes)) {
    for (const Change& change : changes) {
      if (trial.rounds > 1 && !is_unstable(change)) ++times_held_[fingerprint_of(change, tally_.nodes()[node])];
    }
    conclude(node, {.changes = std::move(changes)});
  } else if (before_is_fixed_ && trial.rounds == 1) {
    // Puppet's catalog has the time when it was made, and ours show that they have one only if the clock moves on.
    waiting_.push_back(node);
    waiting_bytes_ += after.size * 2;
  } else {
    start_round(node);
  }
}

bool Comparison::needs_another_round(uint32_t node, const Changes& changes) {
  const std::string& name = tally_.nodes()[node];
  const int rounds = trials_.at(node).rounds;
  for (const Change& change : changes) {
    if (is_unstable(change)) unstable_.insert(subject_of(change, name));
  }
  return std::ranges::any_of(changes, [&](const Change& change) {
    if (is_unstable(change) || change.kind == Change::Kind::Restart) return false;
    const auto held = times_held_.find(fingerprint_of(change, name));
    if (held != times_held_.end() && held->second >= kTimesToHold) return false;
    return rounds == 1 || (rounds < kMostRounds && unstable_.contains(subject_of(change, name)));
  });
}

// In the order of the nodes, so that the result does not depend on which worker was quicker.
void Comparison::conclude(uint32_t node, NodeDifference difference) {
  Trial& trial = trials_.at(node);
  if (trial.is_compiled[kOldSide] || trial.is_compiled[kNewSide]) ++compiled_;
  if (sieve_ != nullptr && !trial.is_sifted && !trial.has_real_values)
    sieve_->learn(tally_.nodes()[node], trial.evidence, difference, trial.rounds);
  trials_.erase(node);
  finished_.emplace(node, std::move(difference));
  for (; finished_.contains(tallied_); ++tallied_)
    tally_.add(tallied_, std::move(finished_.extract(tallied_).mapped()));
  log::show_progress(
      fmt::format("Compared {} of {}", tallied_ + finished_.size(), counted(tally_.nodes().size(), "node")));
}

}  // namespace bunraku::preview
