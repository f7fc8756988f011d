#include "preview/reach/node_work.h"

#include "support/packing.h"

namespace bunraku::preview {
namespace {

constexpr char kCompileJob = 'c';
constexpr char kIdentityJob = 'i';

}  // namespace

std::string NodeWork::compile_job(std::string_view job) { return kCompileJob + std::string(job); }
std::string NodeWork::identity_job(std::string_view node) { return kIdentityJob + std::string(node); }

NodeCompiler& NodeWork::compiler() {
  if (!std::exchange(is_quiet_, true)) quieten_worker();
  if (records_inputs_ && !recorder_) recorder_.emplace(tree_, fleet_.store());
  return compiler_ ? *compiler_ : compiler_.emplace(tree_, fleet_, recorder_ ? &*recorder_ : nullptr);
}

/// The report comes last, so that a large answer need not be copied to take it off.
std::string NodeWork::perform(std::string_view job) {
  if (job.front() == kIdentityJob) {
    NodeCompiler& code = compiler();
    succeeds([&] { code.prepare(std::string(job.substr(1))); });
    return packed(recorder_->identity.members());
  }
  std::string bytes = answer(job.substr(1));
  if (!records_inputs_) return bytes;
  const std::string report = compiler_ ? recorder_->take_report().to_bytes() : "";
  return std::move(bytes) + report + packed(report.size());
}

std::optional<Fingerprint> NodeWork::identity_in(const WorkerPool::Outcome& outcome) {
  if (outcome.ending != WorkerPool::Ending::Answered) return std::nullopt;
  Fingerprint identity;
  Unpacker(outcome.text).read(identity.members());
  return identity;
}

std::string NodeWork::take_inputs(WorkerPool::Outcome& outcome) const {
  if (!records_inputs_ || outcome.ending != WorkerPool::Ending::Answered) return "";
  const size_t end = outcome.text.size() - sizeof(size_t);
  const auto size = Unpacker(std::string_view(outcome.text).substr(end)).get<size_t>();
  std::string report = outcome.text.substr(end - size, size);
  outcome.text.resize(end - size);
  return report;
}

}  // namespace bunraku::preview
