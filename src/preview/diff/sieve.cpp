#include "preview/diff/sieve.h"

#include <algorithm>

#include "support/log.h"
#include "support/ranges.h"

namespace bunraku::preview {
namespace {

/// A node that reads the clock, or runs a program, is compiled on both sides to see whether that shows in its catalog.
/// After so many on which one call had no effect, it is believed to have none.
constexpr int kTimesSteady = 3;

constexpr std::string_view kMayBeUnstable = "the clock, a random number or an answer from outside may show in it";

Sieve::Verdict compile_both(std::string_view node, std::string_view reason) {
  log::info(printable(fmt::format("Compiling {} on both sides: {}", node, reason)));
  return Sieve::Verdict::CompileBoth;
}

}  // namespace

/// What is ignored counts as steady, so each set of rules has records of its own.
Sieve::Sieve(Side& after, Fleet& fleet, const IgnoreRules& rules, const Options& options)
    : reach_(std::string(Side::kPurpose) + rules.to_bytes(), after.tree(), fleet, options) {
  after.record_inputs();
}

void Sieve::look_ahead(const std::vector<std::string>& nodes) {
  constexpr double kLongestPart = 0.1;
  for (const Stopwatch part; looked_ahead_ < nodes.size() && part.seconds() < kLongestPart;)
    reach_.look_ahead(nodes[looked_ahead_++]);
}

void Sieve::add_old_side(Side& before) {
  reach_.add_side(before.tree());
  before.record_inputs();
}

void Sieve::add_report(Evidence& evidence, size_t side, std::string_view inputs, const SideResult& result) {
  if (inputs.empty()) return;
  Reach::Draft draft = reach_.read_report(side, inputs, result.to_remember());
  if (!evidence.draft[side]) evidence.draft[side] = std::move(draft);
}

Sieve::Verdict Sieve::judge_by_records(std::string_view node, const Evidence& evidence, NodeDifference& difference) {
  if (!evidence.identity[0] || !evidence.identity[1]) return Verdict::CompileBoth;
  for (const size_t side : {0, 1}) {
    Record* record = reach_.find(node, side, *evidence.identity[side]);
    if (record == nullptr) continue;
    if (!holds_across(node, *record, 1 - side, *evidence.identity[1 - side])) return Verdict::CompileBoth;
    if (!is_believed_steady(*record)) return compile_both(node, kMayBeUnstable);
    reach_.mark_steady(*record);
    difference = difference_of(*record);
    return Verdict::Unreached;
  }
  return Verdict::NothingKnown;
}

Sieve::Verdict Sieve::judge_by_compile(std::string_view node, Evidence& evidence, size_t side,
                                       NodeDifference& difference) {
  std::optional<Reach::Draft>& draft = evidence.draft[side];
  const std::optional<Fingerprint>& identity = evidence.identity[1 - side];
  if (!draft || !identity) return Verdict::CompileBoth;
  if (draft->record.reads_anything) return compile_both(node, "a program or a library could read any file");
  if (!draft->is_complete) return compile_both(node, "it needs real eyaml values, or the store has just changed");
  if (!holds_across(node, draft->record, 1 - side, *identity)) return Verdict::CompileBoth;
  if (!is_believed_steady(draft->record)) return compile_both(node, kMayBeUnstable);
  difference = difference_of(draft->record);
  draft->record.steadiness = Steadiness::Steady;
  reach_.keep(node, std::move(*draft));
  return Verdict::Unreached;
}

void Sieve::learn(std::string_view node, Evidence& evidence, const NodeDifference& difference, int rounds) {
  const Steadiness steadiness = steadiness_of(evidence, difference, rounds);
  std::vector<uint32_t> chances;
  for (std::optional<Reach::Draft>& draft : evidence.draft) {
    if (!draft) continue;
    if (steadiness != Steadiness::Untested) draft->record.steadiness = steadiness;
    if (steadiness == Steadiness::Steady)
      std::ranges::copy(reach_.chances_of(draft->record), std::back_inserter(chances));
    reach_.keep(node, std::move(*draft));
  }
  sort_unique(chances);
  for (const uint32_t chance : chances) ++times_steady_[chance];
}

Steadiness Sieve::steadiness_of(const Evidence& evidence, const NodeDifference& difference, int rounds) {
  const auto& [before, after] = evidence.draft;
  const bool is_alike =
      difference.failure ? difference.failure->state == Failure::State::Continues : difference.changes.empty();
  // Where no input differs, a difference comes from something else, such as a random value that Ruby has kept.
  if (!is_alike && before && after && reach_.holds(before->record, 1, after->identity)) return Steadiness::Unstable;
  if (std::ranges::count(difference.changes, Change::Kind::Unstable, &Change::kind) > 0) return Steadiness::Unstable;
  return !difference.failure && (is_alike || rounds > 1) ? Steadiness::Steady : Steadiness::Untested;
}

bool Sieve::holds_across(std::string_view node, const Record& record, size_t side, Fingerprint identity) {
  if (reach_.holds(record, side, identity)) return true;
  if (log::enabled(log::Level::Info)) compile_both(node, reach_.describe_difference(record));
  return false;
}

bool Sieve::is_believed_steady(const Record& record) const {
  if (record.steadiness != Steadiness::Untested) return record.steadiness == Steadiness::Steady;
  return std::ranges::all_of(reach_.chances_of(record),
                             [&](uint32_t chance) { return value_or_empty(times_steady_, chance) >= kTimesSteady; });
}

NodeDifference Sieve::difference_of(const Record& record) const {
  const std::optional<Problem> problem = SideResult::remembered_problem(reach_.result_of(record));
  return problem ? NodeDifference{Failure{Failure::State::Continues, *problem}} : NodeDifference();
}

}  // namespace bunraku::preview
