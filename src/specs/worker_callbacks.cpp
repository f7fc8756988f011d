#include <optional>

#include "ruby/callbacks.h"
#include "ruby/conversion.h"
#include "ruby/forks.h"
#include "ruby/runtime.h"
#include "ruby/vm.h"
#include "specs/callbacks.h"
#include "specs/suite.h"
#include "support/ranges.h"
#include "support/worker_pool.h"

namespace bunraku::specs {
namespace {

using ruby::CallbackArguments;

const Suite* running_suite = nullptr;

/// A job is the number of an example group, and its answer is what happened in the group, marshalled.
class GroupTask final : public WorkerPool::Task {
 public:
  std::vector<std::string> files;  ///< That of each group.

  std::string perform(size_t /*team*/, std::string_view job) override {
    InputCollector* collector = running_suite->collector;
    if (collector != nullptr) collector->found = {};
    const ruby::Pinned answer(
        ruby::invoke(ruby::find_constant("Bunraku::Specs::Worker"), "perform", {ruby::new_string(job)}));
    if (collector != nullptr) report_progress(collector->found.to_bytes());
    return std::string(ruby::string_bytes(answer));
  }

  void on_progress(uint64_t id, std::string_view progress) override {
    running_suite->collector->found.by_file[files.at(id)].merge(SuiteInputs::from_bytes(progress).common);
  }
};

std::optional<WorkerPool>& group_pool() {
  static auto* const pool = new std::optional<WorkerPool>;
  return *pool;
}

/// The file of each group, and the groups' numbers in the order in which to start them.
void start_groups(CallbackArguments given) {
  static GroupTask task;
  task.files = strings_of(given.array(0), &Value::as_string);
  group_pool().emplace(task, WorkerPool::Options{.workers = running_suite->jobs,
                                                 .jobs_per_worker = running_suite->collector != nullptr ? 1U : 0U,
                                                 .fork = ruby::fork_with_ruby});
  for (const Value& group : given.array(1))
    group_pool()->submit(static_cast<uint64_t>(group.as_integer()), std::to_string(group.as_integer()));
}

/// Nil after a signal. Otherwise the group's number, whether it was answered, and the answer or what went wrong.
RubyHandle next_group(std::span<const RubyHandle> /*given*/) {
  const std::optional<WorkerPool::Outcome> outcome = group_pool().value().next();
  if (!outcome) return ruby::plugin().nil;
  const ruby::Pinned result(
      ruby::to_ruby(Value::array({Value::integer(static_cast<int64_t>(outcome->id)),
                                  Value::boolean(outcome->ending == WorkerPool::Ending::Answered)})));
  ruby::plugin().push(result, ruby::plugin().new_bytes(outcome->text.data(), outcome->text.size()));
  return result;
}

constexpr ruby::NamedCallback kWorkerCallbacks[] = {
    {"spec_start_groups", start_groups},
    {"spec_stop_groups", [](CallbackArguments) { group_pool().reset(); }},
};

}  // namespace

void define_worker_callbacks(const Suite& suite) {
  running_suite = &suite;
  ruby::define_callbacks(kWorkerCallbacks);
  ruby::define_raw_callback("spec_next_group", next_group);
}

}  // namespace bunraku::specs
