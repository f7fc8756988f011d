#include "preview/reach/fleet_visit.h"

#include <algorithm>

#include "support/log.h"
#include "support/text.h"

namespace bunraku::preview {

FleetVisit::FleetVisit(NodeWork& work, Visitor& visitor, Reach* reach, const std::vector<std::string>& nodes,
                       const Options& options)
    : work_(work),
      visitor_(visitor),
      reach_(reach),
      nodes_(nodes),
      pool_(*this, pool_options(options, 1)),
      is_compiled_(nodes.size()) {
  if (reach != nullptr) work.record_inputs();
}

size_t FleetVisit::run() {
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    if (reach_ != nullptr && reach_->has_records(nodes_[node])) {
      pool_.submit(node, NodeWork::identity_job(nodes_[node]));
    } else {
      start_compile(node);
    }
  }
  while (pool_.unfinished() > 0) {
    std::optional<WorkerPool::Outcome> outcome = pool_.next();
    stop_if_asked();
    if (!outcome) continue;
    const auto node = static_cast<uint32_t>(outcome->id);
    if (is_compiled_[node]) {
      take_answer(node, std::move(*outcome));
    } else {
      take_identity(node, *outcome);
    }
    log::show_progress(fmt::format("Done {} of {}", visited_, counted(nodes_.size(), "node")));
  }
  log::show_progress("");
  if (reach_ != nullptr) reach_->save();
  return std::ranges::count(is_compiled_, true);
}

void FleetVisit::start_compile(uint32_t node) {
  is_compiled_[node] = true;
  pool_.submit(node, NodeWork::compile_job(visitor_.job_for(nodes_[node])));
}

void FleetVisit::take_identity(uint32_t node, const WorkerPool::Outcome& outcome) {
  const std::optional<Fingerprint> identity = NodeWork::identity_in(outcome);
  const Record* record = identity ? reach_->find(nodes_[node], 0, *identity) : nullptr;
  if (record == nullptr) return start_compile(node);
  visitor_.visit(node, reach_->result_of(*record), record);
  ++visited_;
}

void FleetVisit::take_answer(uint32_t node, WorkerPool::Outcome outcome) {
  const std::string inputs = work_.take_inputs(outcome);
  const NodeOutcome compiled = visitor_.read(std::move(outcome));
  ++visited_;
  if (inputs.empty()) return visitor_.visit(node, compiled.result, nullptr);
  Reach::Draft draft = reach_->read_report(0, inputs, compiled);
  visitor_.visit(node, compiled.result, &draft.record);
  reach_->keep(nodes_[node], std::move(draft));
}

}  // namespace bunraku::preview
