#include <algorithm>

#include "preview/check/survey.h"
#include "preview/fleet.h"
#include "ruby/erb.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

void check_ruby_syntax(const std::string& path) {
  const std::string source = read_text_file(path);
  const std::string program = path.ends_with(".erb") ? ruby::translate_erb(source).program : source;
  const Value compiler = ruby::constant("RubyVM::InstructionSequence");
  try {
    ruby::call(compiler, "compile", {Value::string(program), Value::string("checked")});
  } catch (const ruby::Exception& error) {
    std::string message(ruby::call(error.object(), "message").as_string());
    message.resize(utf8::find_invalid(message).value_or(message.size()));
    const auto found = Regex::get(R"(checked:(\d+): (.*))").search(message);
    // Ruby notices a missing `end` only past the last line.
    const int64_t last_line = std::count(source.begin(), source.end(), '\n') + (source.ends_with('\n') ? 0 : 1);
    const int64_t line = found ? std::min(leading_integer(*found->group(1)).value_or(1), last_line) : 1;
    throw Error("ruby-syntax", "this is not valid Ruby: {}", found ? *found->group(2) : message)
        .at(location_at_line(path, static_cast<int>(line)));
  }
}

class RubySyntaxTask final : public WorkerPool::Task {
 public:
  std::string perform(size_t /*team*/, std::string_view path) override {
    if (!std::exchange(started_, true)) quieten_worker();
    check_ruby_syntax(std::string(path));
    return "";
  }

 private:
  bool started_ = false;
};

}  // namespace

void check_ruby_files(const CodeTree& tree, const Options& options, const Survey& survey, Findings& findings) {
  RubySyntaxTask task;
  WorkerPool pool(task, pool_options(options, 1));
  for (size_t i = 0; i < survey.ruby_files.size(); ++i) pool.submit(i, survey.ruby_files[i]);
  while (pool.unfinished() > 0) {
    const std::optional<WorkerPool::Outcome> outcome = pool.next();
    stop_if_asked();
    if (!outcome || outcome->ending == WorkerPool::Ending::Answered) continue;
    Problem problem = problem_of(error_of(*outcome, "Ruby's parser"), tree);
    problem.location.file = tree.relative(survey.ruby_files[outcome->id]);
    findings.add(Severity::Error, std::move(problem));
  }
}

}  // namespace bunraku::preview
