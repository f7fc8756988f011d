#include "preview/why/why.h"

#include "engine/signals.h"
#include "preview/problem.h"
#include "preview/why/explainer.h"
#include "ruby/forks.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

void retry_with_real_values(NodeCompiler& code, const CodeTree& tree, const Question& question, Explained& explained) {
  auto [real, obstacle, control, secrets] =
      code.encrypted_values().retry_with_real_values([&] { return compile_and_explain(code, tree, question); });
  if (obstacle) {
    explained.answer.failure += "\n  " + stand_in_advice(tree.relative(*obstacle));
    return;
  }
  real.answer.conceal_derived(control.value_or(real).answer, secrets);
  explained = std::move(real);
}

Explained answer_question(const CodeTree& tree, const Options& options, const Question& question) {
  Fleet fleet(tree, options);
  NodeCompiler code(tree, fleet);
  // The code's own notices and warnings would bury the answer.
  if (!log::enabled(log::Level::Info)) log::options().threshold = log::Level::Err;
  Explained explained = compile_and_explain(code, tree, question);
  if (explained.is_about_code && code.encrypted_values().take_stand_ins_given()) {
    retry_with_real_values(code, tree, question, explained);
  } else if (contains(to_json(explained.answer.to_data()), kStandInPrefix) &&
             code.encrypted_values().take_stand_ins_given()) {
    explained.answer.remarks.push_back(fmt::format("{}... stands for an encrypted value", kStandInPrefix));
  }
  return explained;
}

/// Runs in a worker, so that a compile which hangs or crashes can be reported, and its temporary directory removed.
class WhyTask final : public WorkerPool::Task {
 public:
  WhyTask(const CodeTree& tree, const Options& options, const Question& question)
      : tree_(tree), options_(options), question_(question) {}

  /// The two strings of a Reply.
  std::string perform(size_t /*team*/, std::string_view /*job*/) override {
    const Explained explained = answer_question(tree_, options_, question_);
    const Answer& answer = explained.answer;
    if (!explained.is_answered) return packed(std::string(), answer.failure);
    return packed(question_.as_json ? to_pretty_json(answer.to_data()) : answer.to_text(),
                  answer.failure.empty() ? "" : "that is as far as the compile got: " + answer.failure);
  }

 private:
  const CodeTree& tree_;
  const Options& options_;
  const Question& question_;
};

}  // namespace

Reply explain(const Settings& settings, const Options& options, const Question& question) {
  const engine::GracefulStop tidy_stop;
  const Repository repository(options.repository);
  CodeTree tree(repository, std::nullopt, settings, options);
  tree.install_modules_or_advise();
  WhyTask task(tree, options, question);
  WorkerPool::Options one_worker = pool_options(options, 1);
  // The console asks from a worker of the server, which has a dormant Ruby.
  one_worker.fork = ruby::fork_with_ruby;
  WorkerPool pool(task, one_worker);
  pool.submit(0, "");
  std::optional<WorkerPool::Outcome> outcome;
  for (stop_if_asked(); !outcome; stop_if_asked()) outcome = pool.next();
  if (outcome->ending != WorkerPool::Ending::Answered) throw tree.relative(error_of(*outcome, "the compile"));
  Unpacker in(outcome->text);
  return {std::string(in.text()), std::string(in.text())};
}

}  // namespace bunraku::preview
