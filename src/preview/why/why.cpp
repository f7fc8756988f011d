#include "preview/why/why.h"

#include <algorithm>

#include "catalog/schema.h"
#include "engine/signals.h"
#include "preview/fleet.h"
#include "preview/problem.h"
#include "preview/why/derived_values.h"
#include "preview/why/explainer.h"
#include "support/log.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

/// The same for `File[/a]`, `file['/a']` and `File["/a"]`.
std::optional<ReferenceText> reference_in(const std::string& thing) {
  std::optional<ReferenceText> parts = parse_reference_text(thing);
  if (!parts) return parts;
  const std::string& title = parts->title;
  if (title.size() > 1 && title.front() == title.back() && contains("'\"", title.substr(0, 1)))
    parts->title = title.substr(1, title.size() - 2);
  return parts;
}

class Inquiry {
 public:
  Inquiry(Compiler& compiler, Recorder& recorder, const CodeTree& tree, Answer& answer)
      : compiler_(compiler), recorder_(recorder), explainer_(compiler, recorder, tree), answer_(answer) {}

  void about_resource(const ReferenceText& reference) {
    const Declaration* resource = compiler_.resources().find(reference.type, reference.title);
    if (resource == nullptr) {
      throw Error("not-in-catalog", "the catalog of {} has no {}[{}]", answer_.node, reference.type, reference.title)
          .suggest(reference.title, compiler_.resources().titles(reference.type));
    }
    describe(*resource);
  }

  void about_name(const std::string& name) {
    const Declaration* named_class = compiler_.resources().find("Class", name);
    if (about_parameter(name) || (named_class == nullptr && about_key(name))) {
      if (named_class != nullptr)
        answer_.remarks.push_back(
            fmt::format("there is a class of this name too: ask about '{}'", named_class->reference()));
    } else if (named_class != nullptr) {
      describe(*named_class);
    } else {
      throw unknown_name(name);
    }
  }

 private:
  void describe(const Declaration& resource) {
    answer_.subject = explainer_.reference(resource);
    answer_.chain = explainer_.chain(resource);
    answer_.others = explainer_.others(resource);
    for (const auto& entry : resource.attributes())
      answer_.attributes.push_back(explainer_.attribute(resource, entry.name));
    if (resource.is_virtual) {
      answer_.remarks.emplace_back(resource.exported
                                       ? "it is exported, and this node does not collect it"
                                       : "it is virtual and nothing realizes it, so it is not in the catalog");
    }
  }

  bool about_parameter(const std::string& name) {
    const size_t separator = name.rfind("::");
    if (separator == std::string::npos) return false;
    const Declaration* owner = compiler_.resources().find("Class", name.substr(0, separator));
    const Symbol parameter(name.substr(separator + 2));
    if (owner == nullptr || find_parameter(owner->definition()->parameters, parameter) == nullptr) return false;
    answer_.setting = explainer_.attribute(*owner, parameter);
    answer_.chain = explainer_.chain(*owner);
    note_lookups(name);
    return true;
  }

  bool about_key(const std::string& name) {
    const bool was_read = !recorder_.lookups_of(name).empty();
    note_lookups(name);
    answer_.setting = explainer_.key(name);
    if (!answer_.setting && was_read) {
      answer_.setting = Answer::Setting{name};
      answer_.remarks.emplace_back("no level has this key, so a lookup of it takes its own default");
    }
    if (answer_.setting && !was_read) answer_.remarks.emplace_back("no manifest looks up this key for this node");
    return answer_.setting.has_value();
  }

  void note_lookups(const std::string& name) {
    const std::vector<const Recorder::Lookup*> lookups = recorder_.lookups_of(name);
    std::vector<Location> seen{{}};
    for (const Recorder::Lookup* lookup : lookups) {
      if (std::find(seen.begin(), seen.end(), lookup->location) != seen.end()) continue;
      seen.push_back(lookup->location);
      const Answer::Place& place = answer_.lookups.emplace_back(explainer_.place(lookup->location));
      if (lookup->found != lookups.front()->found)
        answer_.remarks.push_back(fmt::format("the lookup at {}:{} has another merge or scope, and finds another value",
                                              place.file, place.line));
    }
  }

  Error unknown_name(const std::string& name) const {
    std::vector<std::string> known = recorder_.keys();
    known.insert(known.end(), compiler_.classes().begin(), compiler_.classes().end());
    return Error("not-in-catalog", "{} has no class, parameter or Hiera key named '{}'", answer_.node, name)
        .suggest(name, known)
        .note("a resource is written with its type: 'File[/etc/motd]'");
  }

  Compiler& compiler_;
  Recorder& recorder_;
  Explainer explainer_;
  Answer& answer_;
};

/// What one compile of the node says about the question.
struct Explained {
  Answer answer;
  bool is_answered = true;     ///< If not, the answer has only its `failure`.
  bool is_about_code = false;  ///< The failure is an error of the code or its data, and not of the question.
  std::string errors;          ///< Their names and locations.

  const std::string& ending() const { return errors; }
};

Explained compile_and_explain(NodeCompiler& code, const CodeTree& tree, const Question& question) {
  const std::optional<ReferenceText> reference = reference_in(question.thing);
  const std::string name(without_prefix(without_prefix(question.thing, "$"), "::"));
  Recorder recorder;
  const std::unique_ptr<Compiler> compiler = code.prepare(question.node, &recorder);
  Explained explained{.answer = {.node = question.node, .subject = name}};
  const auto fail = [&](const Error& error) {
    explained.errors += fmt::format("{} {}\n", error.name(), error.location().describe());
    if (!explained.answer.failure.empty()) return;
    explained.is_about_code = error.name() != "not-in-catalog";
    explained.answer.failure = ShownValues(compiler->resources(), recorder.opened_secrets())
                                   .of(std::string_view(tree.relative(error.render())));
  };
  try {
    compiler->compile();
  } catch (const Error& error) {
    fail(error);
  }
  try {
    Inquiry inquiry(*compiler, recorder, tree, explained.answer);
    reference ? inquiry.about_resource(*reference) : inquiry.about_name(name);
  } catch (const Error& error) {
    fail(error);
    explained.is_answered = false;
  }
  return explained;
}

void retry_with_real_values(NodeCompiler& code, const CodeTree& tree, const Question& question, Explained& explained) {
  auto [real, obstacle, control, secrets] =
      code.encrypted_values().retry_with_real_values([&] { return compile_and_explain(code, tree, question); });
  if (obstacle) {
    explained.answer.failure += "\n  " + stand_in_advice(tree.relative(*obstacle));
    return;
  }
  conceal_derived_values(real.answer, control.value_or(real).answer, secrets);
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

/// Lives in a worker, so that a compile which hangs or crashes can be reported, and its temporary directory removed.
class WhyTask final : public WorkerPool::Task {
 public:
  WhyTask(const CodeTree& tree, const Options& options, const Question& question)
      : tree_(tree), options_(options), question_(question) {}

  /// The two strings of a Reply.
  std::string perform(size_t /*team*/, std::string_view /*job*/) override {
    try {
      const Explained explained = answer_question(tree_, options_, question_);
      const Answer& answer = explained.answer;
      if (!explained.is_answered) throw Error("not-explained", "{}", answer.failure);
      return packed(question_.as_json ? to_pretty_json(answer.to_data()) : answer.to_text(),
                    answer.failure.empty() ? "" : "that is as far as the compile got: " + answer.failure);
    } catch (const Error& error) {
      return packed(std::string(), tree_.relative(error.render()));
    }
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
  try {
    tree.install_modules();
  } catch (const Error& error) {
    throw tree.relative(error).note(std::string(kInstalledModulesAdvice));
  }
  WhyTask task(tree, options, question);
  WorkerPool pool(task, pool_options(options, 1));
  pool.submit(0, "");
  std::optional<WorkerPool::Outcome> outcome;
  for (stop_if_asked(); !outcome; stop_if_asked()) outcome = pool.next();
  if (outcome->ending != WorkerPool::Ending::Answered) {
    const Problem problem = problem_of(*outcome, "the compile");
    Error error("not-explained", "{}", problem.message);
    throw outcome->ending == WorkerPool::Ending::TimedOut ? error.note(problem.details.front()) : error;
  }
  Unpacker in(outcome->text);
  return {std::string(in.text()), std::string(in.text())};
}

}  // namespace bunraku::preview
