#include "preview/why/why.h"

#include <unistd.h>

#include <algorithm>

#include "catalog/schema.h"
#include "preview/fleet.h"
#include "preview/why/explainer.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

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

/// What a module's Ruby prints must not end up in the answer.
class OutputToErrors {
 public:
  OutputToErrors() : saved_(dup(STDOUT_FILENO)) { dup2(STDERR_FILENO, STDOUT_FILENO); }
  OutputToErrors(const OutputToErrors&) = delete;
  ~OutputToErrors() { dup2(saved_.get(), STDOUT_FILENO); }

 private:
  Descriptor saved_;
};

}  // namespace

Answer explain(const Settings& settings, const Options& options, const std::string& node, const std::string& thing) {
  const OutputToErrors guard;
  const Repository repository(options.repository);
  CodeTree tree(repository, std::nullopt, settings, options);
  tree.install_modules();
  Fleet fleet(tree, options);
  NodeCompiler code(tree, fleet);
  const std::optional<ReferenceText> reference = reference_in(thing);
  const std::string name(without_prefix(without_prefix(thing, "$"), "::"));
  Recorder recorder;
  // The code's own notices and warnings would bury the answer.
  if (!log::enabled(log::Level::Info)) log::options().threshold = log::Level::Err;
  const std::unique_ptr<Compiler> compiler = code.prepare(node, &recorder);
  Answer answer{.node = node, .subject = name};
  try {
    compiler->compile();
  } catch (const Error& error) {
    answer.failure = ShownValues(compiler->resources(), recorder.opened_secrets())
                         .of(std::string_view(tree.relative(error.render())));
  }
  try {
    Inquiry inquiry(*compiler, recorder, tree, answer);
    reference ? inquiry.about_resource(*reference) : inquiry.about_name(name);
  } catch (const Error& error) {
    throw Error("not-explained", "{}", answer.failure.empty() ? tree.relative(error.render()) : answer.failure);
  }
  return answer;
}

}  // namespace bunraku::preview
