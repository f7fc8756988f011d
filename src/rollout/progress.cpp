#include "rollout/progress.h"

#include <fmt/core.h>

#include <array>

#include "support/packing.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr auto kStateNames = std::to_array<std::string_view>(
    {"waiting", "connecting", "blocked", "sending", "gathering", "compiling", "applying", "checking", "converged",
     "done", "failed", "unreachable", "timed_out", "not_ready", "disabled"});
static_assert(kStateNames.size() == static_cast<size_t>(NodeState::Disabled) + 1);

}  // namespace

std::string_view state_name(NodeState state) { return kStateNames.at(static_cast<size_t>(state)); }
std::string state_words(NodeState state) { return replace_all(state_name(state), "_", " "); }

std::optional<NodeState> state_named(std::string_view name) {
  const size_t position = std::ranges::find(kStateNames, name) - kStateNames.begin();
  return position < kStateNames.size() ? std::optional(static_cast<NodeState>(position)) : std::nullopt;
}

std::string format_seconds(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  if (whole >= 3600) return fmt::format("{}h{:02}m", whole / 3600, whole % 3600 / 60);
  if (whole >= 60) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{:.1f}s", seconds);
}

std::string Tally::describe() const {
  std::vector<std::string> parts;
  if (changed > 0) parts.push_back(fmt::format("{} changed", changed));
  if (pending > 0) parts.push_back(fmt::format("{} would change", pending));
  if (failed > 0) parts.push_back(fmt::format("{} failed", failed));
  return parts.empty() ? "no changes" : join(parts, ", ");
}

Outcome Outcome::disabled(std::string_view reason) {
  return {NodeState::Disabled, fmt::format("skipped, for the reason '{}'", reason)};
}

Outcome Outcome::of_error(const Error& error) {
  if (error.name() == errors::kNodeDisabled) return disabled(error.message());
  const NodeState state = error.name() == errors::kUnreachable ? NodeState::Unreachable
                          : error.name() == errors::kTimedOut  ? NodeState::TimedOut
                                                               : NodeState::Failed;
  return {state, error.render()};
}

std::string Outcome::pack() const {
  return packed(state, detail) + (tally ? packed(tally->changed, tally->failed, tally->pending) : "");
}

Outcome Outcome::unpack(std::string_view bytes) {
  Unpacker in(bytes);
  Outcome outcome;
  in.read(outcome.state, outcome.detail);
  if (!in.done()) outcome.tally = Tally{in.get<int64_t>(), in.get<int64_t>(), in.get<int64_t>()};
  return outcome;
}

Outcome Outcome::of_job(const WorkerPool::Outcome& job, NodeState last) {
  using enum WorkerPool::Ending;
  if (job.ending == Answered) return unpack(job.text);
  if (job.ending == TimedOut) return {NodeState::TimedOut, fmt::format("the node was still {}", state_name(last))};
  if (job.error) return of_error(*job.error);
  return {NodeState::Failed, fmt::format("the controller's worker for this node crashed while {}", state_name(last))};
}

}  // namespace bunraku::rollout
