#include "preview/why/explainer.h"

#include <algorithm>
#include <cmath>

#include "catalog/schema.h"
#include "catalog/wire.h"
#include "classify/inventory.h"
#include "compiler/hiera_access.h"
#include "hiera/key.h"
#include "hiera/lookup.h"
#include "preview/secrecy.h"
#include "preview/why/recorder.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/sensitive.h"

namespace bunraku::preview {
namespace {

using Standing = Answer::Source::Standing;

/// In the order of AttributeOrigin.
constexpr std::string_view kOriginWords[] = {"a resource default",
                                             "the declaration",
                                             "Hiera",
                                             "the parameter's default",
                                             "an override",
                                             "a collector",
                                             "an arrow",
                                             "the function require",
                                             "handed down by its container"};

/// The part of a candidate's value that a dotted key names.
std::optional<Value> value_offered(const hiera::Candidate& candidate, std::string_view key) {
  if (!candidate.value) return std::nullopt;
  return empty_on_error<std::optional<Value>>([&] { return hiera::Key(key).dig(*candidate.value); });
}

std::string inventory_words(const InventoryNode::Origin& origin) {
  return origin.class_name.empty() ? "the inventory's node" : "inventory class " + origin.class_name;
}

bool is_classified(const Declaration& resource) { return resource.is_class() && !resource.cause.known(); }

/// Takes `File[/a]`, `file['/a']` and `File["/a"]`.
std::optional<ReferenceText> reference_in(const std::string& thing) {
  std::optional<ReferenceText> parts = parse_reference_text(thing);
  if (!parts) return parts;
  const std::string& title = parts->title;
  if (title.size() > 1 && title.front() == title.back() && contains("'\"", title.substr(0, 1)))
    parts->title = title.substr(1, title.size() - 2);
  return parts;
}

void add_sensitive_values(Secrecy& secrecy, const Value& value) {
  const auto add = [&](const Value& leaf) {
    if (const auto* sensitive = leaf.get_if<Sensitive>()) secrecy.add_all(sensitive->unwrap());
    if (const auto* object = leaf.get_if<Object>()) add_sensitive_values(secrecy, Value::array(object->attributes()));
  };
  each_leaf(value, add, HashKeys::Skipped);
}

Secrecy secrets_of(Compiler& compiler, const Recorder& recorder) {
  Secrecy secrecy(recorder.opened_secrets);
  for (const auto& resource : compiler.resources().all()) {
    for (const auto& entry : resource->attributes()) add_sensitive_values(secrecy, entry.value.value);
  }
  return secrecy;
}

/// Fills in an Answer from the record of a compile that has ended.
class Explainer {
 public:
  Explainer(Compiler& compiler, Recorder& recorder, const CodeTree& tree, Answer& answer)
      : compiler_(compiler),
        recorder_(recorder),
        tree_(tree),
        answer_(answer),
        secrecy_(secrets_of(compiler, recorder)) {}

  void about_resource(const ReferenceText& wanted) {
    const Declaration* resource = compiler_.resources().find(wanted.type, wanted.title);
    if (resource == nullptr) {
      throw Error(errors::kNotInCatalog, "the catalog of {} has no {}[{}]", answer_.node, wanted.type, wanted.title)
          .suggest(wanted.title, compiler_.resources().titles(wanted.type));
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
    answer_.subject = reference(resource);
    answer_.chain = chain(resource);
    answer_.others = others(resource);
    for (const auto& entry : resource.attributes()) answer_.attributes.push_back(attribute(resource, entry.name));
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
    answer_.setting = attribute(*owner, parameter);
    answer_.chain = chain(*owner);
    note_lookups(name);
    return true;
  }

  bool about_key(const std::string& name) {
    const bool was_read = !recorder_.lookups[name].empty() || !recorder_.sought_for.empty();
    note_lookups(name);
    const Recorder::Lookup& lookup = look_up(name, compiler_.node_scope());
    if (lookup.found) {
      Answer::Setting setting{name, *lookup.found};
      add_data_sources(setting, name, compiler_.node_scope(), true);
      answer_.setting = concealed(std::move(setting));
      if (!was_read) answer_.remarks.emplace_back("no manifest looks up this key for this node");
    } else if (was_read) {
      answer_.setting = Answer::Setting{name};
      answer_.remarks.emplace_back("no level has this key, so a lookup of it takes its own default");
    }
    return answer_.setting.has_value();
  }

  void note_lookups(const std::string& name) {
    const auto& lookups = recorder_.lookups[name];
    std::vector<Location> seen{{}};
    for (const Recorder::Lookup& lookup : lookups) {
      if (contains(seen, lookup.location)) continue;
      seen.push_back(lookup.location);
      const FileLine& location = answer_.lookups.emplace_back(tree_.relative(lookup.location));
      if (lookup.found != lookups.front().found)
        answer_.remarks.push_back(
            fmt::format("the lookup at {} has another merge or scope, and finds another value", location.describe()));
    }
    for (const std::string& outer : recorder_.sought_for) {
      if (!outer.empty()) answer_.remarks.push_back(secrecy_.conceal(fmt::format("the value of '{}' reads it", outer)));
    }
  }

  Error unknown_name(const std::string& name) const {
    std::vector<std::string> known = recorder_.keys;
    known.insert(known.end(), compiler_.classes().begin(), compiler_.classes().end());
    return Error(errors::kNotInCatalog, "{} has no class, parameter or Hiera key named '{}'", answer_.node, name)
        .suggest(name, known)
        .note("a resource is written with its type: 'File[/etc/motd]'");
  }

  /// As the compile saw it. A key that no code asked for is looked up now.
  const Recorder::Lookup& look_up(const std::string& key, Scope& scope) {
    if (recorder_.lookups[key].empty()) lookup_first(scope, {Value::string(key)}, nullptr, {});
    return recorder_.lookups[key].front();
  }

  void add_data_sources(Answer::Setting& setting, const std::string& key, Scope& scope, bool counts) {
    const Recorder::Lookup& lookup = look_up(key, scope);
    if (lookup.explanation.verdicts().empty()) return;
    const hiera::Verdict& verdict = lookup.explanation.verdicts().front();
    const bool merges = std::ranges::count_if(verdict.candidates, &hiera::Candidate::used) > 1;
    if (merges && counts) setting.merge = fmt::format("{} ({})", verdict.strategy, verdict.chosen_by);
    const InventoryNode* inventory = compiler_.node().inventory_node.get();
    const auto origins = inventory != nullptr ? inventory->origins_of_parameter(hiera::Key(key).root().as_string())
                                              : std::vector<InventoryNode::Origin>();
    const bool is_secret =
        lookup.found && any_nested(*lookup.found, [](const Value& part) { return part.is(Kind::Sensitive); });
    for (const hiera::Candidate& candidate : verdict.candidates) {
      const Standing standing = !candidate.used || !counts ? Standing::Lost : merges ? Standing::Merged : Standing::Won;
      if (!origins.empty() && candidate.location == origins.front().location) {
        // The inventory merges containers, and replaces anything else.
        const bool adds_up = lookup.found && lookup.found->is_container() && origins.size() > 1;
        for (const InventoryNode::Origin& origin : origins) {
          const Standing own = standing == Standing::Lost    ? standing
                               : adds_up                     ? Standing::Merged
                               : &origin == &origins.front() ? standing
                                                             : Standing::Lost;
          setting.sources.push_back({own, tree_.relative(origin.location), inventory_words(origin)});
        }
        continue;
      }
      setting.sources.push_back({standing, tree_.relative(candidate.location),
                                 fmt::format("Hiera, {} level \"{}\"", candidate.layer, candidate.level),
                                 is_secret ? std::nullopt : value_offered(candidate, key)});
    }
  }

  Answer::Setting attribute(const Declaration& resource, Symbol name) {
    Answer::Setting setting{name.str(), resource.get(name)};
    auto assignments = recorder_.histories[&resource].assignments;
    std::reverse(assignments.begin(), assignments.end());
    bool settled = false;
    bool has_data = false;
    for (const auto& [attribute, origin] : assignments) {
      if (attribute.name != name) continue;
      if (origin == AttributeOrigin::Data) {
        has_data = true;
        add_data_sources(setting, fmt::format("{}::{}", resource.definition()->name, name), *resource.scope, !settled);
      } else {
        const bool alone = setting.sources.empty() && !attribute.appends;
        const bool from_classifier = origin == AttributeOrigin::Declaration && is_classified(resource);
        setting.sources.push_back(
            {settled ? Standing::Lost
             : alone ? Standing::Won
                     : Standing::Merged,
             tree_.relative(attribute.location.known() ? attribute.location : resource.cause),
             std::string(from_classifier ? "the classifier" : kOriginWords[static_cast<size_t>(origin)]),
             attribute.value});
      }
      settled = settled || !attribute.appends;
    }
    if (setting.sources.size() == 1) setting.sources.front().standing = Standing::Won;
    if (resource.definition() != nullptr) add_unread_sources(setting, resource, name, has_data);
    return concealed(std::move(setting));
  }

  /// The compile never reads the data of a parameter that is given, nor the default of one that has a value.
  void add_unread_sources(Answer::Setting& setting, const Declaration& resource, Symbol name, bool has_data) {
    const ast::Parameter* parameter = find_parameter(resource.definition()->parameters, name);
    if (parameter == nullptr) return;
    if (Scope* scope =
            resource.is_class() && !has_data ? compiler_.class_scope(resource.definition()->name) : nullptr) {
      try {
        add_data_sources(setting, fmt::format("{}::{}", resource.definition()->name, name), *scope, false);
      } catch (const Error&) {
        // Data that the node does not use may be broken.
      }
    }
    const std::string_view words = kOriginWords[static_cast<size_t>(AttributeOrigin::ParameterDefault)];
    if (parameter->default_value == nullptr || std::ranges::count(setting.sources, words, &Answer::Source::origin) > 0)
      return;
    const auto* literal = parameter->default_value->get_if<ast::Literal>();
    setting.sources.push_back({Standing::Lost, tree_.relative(parameter->location), std::string(words),
                               literal != nullptr ? std::optional(literal->value) : std::nullopt});
  }

  /// If any of the values is a secret, the values that lost to it may be earlier secrets.
  Answer::Setting concealed(Answer::Setting setting) const {
    bool is_secret = false;
    const auto conceal = [&](Value& value) {
      value = shown(value);
      const std::string json = to_json(value);
      is_secret = is_secret || contains(json, Answer::kSensitive) || contains(json, Secrecy::kRedacted);
    };
    conceal(setting.value);
    for (Answer::Source& source : setting.sources) {
      if (source.value) conceal(*source.value);
    }
    if (is_secret) setting.hide_source_values();
    return setting;
  }

  /// The class that brought `resource` in by inheriting it, or null. A parent is declared just before its child.
  const Declaration* heir_of(const Declaration& resource) const {
    const auto& all = compiler_.resources().all();
    const Declaration* next = resource.position + 1 < all.size() ? all[resource.position + 1].get() : nullptr;
    const bool inherits = next != nullptr && resource.is_class() && next->is_class() && next->cause == resource.cause &&
                          next->definition()->parent == resource.definition()->name;
    return inherits ? next : nullptr;
  }

  /// From the class up to the node's file.
  std::vector<Answer::Step> classifier_steps(const Declaration& resource) const {
    const InventoryNode* inventory = compiler_.node().inventory_node.get();
    const auto origins = inventory != nullptr ? inventory->origins_of_puppet_class(resource.definition()->name)
                                              : std::vector<InventoryNode::Origin>();
    std::vector<Answer::Step> steps;
    std::string what = reference(resource);
    for (const InventoryNode::Origin& origin : origins) {
      steps.push_back({what, "listed", tree_.relative(origin.location)});
      what = inventory_words(origin);
    }
    if (!origins.empty())
      steps.push_back({"inventory node " + inventory->name, "defined", {tree_.relative(inventory->file), 1}});
    return steps;
  }

  std::vector<Answer::Step> chain(const Declaration& resource) {
    std::vector<Answer::Step> steps;
    for (const Declaration* at = &resource; at != &compiler_.top_scope().resource() || steps.empty();) {
      const Definition* definition = at->definition();
      if (at->position <= compiler_.top_scope().resource().position) return {{reference(*at), "built in"}};
      if (const Declaration* heir = heir_of(*at)) {
        steps.push_back({reference(*at), "inherited", tree_.relative(heir->definition()->location)});
        at = heir;
        continue;
      }
      if (is_classified(*at)) {
        const std::vector<Answer::Step> listed = classifier_steps(*at);
        steps.insert(steps.end(), listed.begin(), listed.end());
        if (listed.empty()) steps.push_back({reference(*at), "named by the classifier"});
        break;
      }
      if (definition != nullptr && definition->sort == Definition::Sort::Node) {
        const std::string name =
            definition->pattern.is_undef() ? definition->name.str() : definition->pattern.as<Regexp>().literal();
        steps.push_back({"node " + name, "matched", tree_.relative(at->cause)});
        break;
      }
      steps.push_back({reference(*at), at->is_class() && !at->location.known() ? "included" : "declared",
                       tree_.relative(at->cause)});
      at = &recorder_.declarer_of(*at);
    }
    return {steps.rbegin(), steps.rend()};
  }

  /// What else includes the class or realizes the resource.
  std::vector<Answer::Step> others(const Declaration& resource) {
    const Recorder::History& history = recorder_.histories[&resource];
    std::vector<Answer::Step> steps;
    if (history.realized)
      steps.push_back({reference(resource), "is virtual, and realized", tree_.relative(*history.realized)});
    std::vector<Location> seen{resource.cause};
    for (const auto& [by, location] : history.inclusions) {
      if (contains(seen, location)) continue;
      seen.push_back(location);
      steps.push_back({reference(*by), "includes it", tree_.relative(location)});
    }
    if (resource.is_class() && !is_classified(resource)) {
      if (const auto listed = classifier_steps(resource); !listed.empty())
        steps.push_back({listed[1].what, "lists it", listed[0].location});
    }
    return steps;
  }

  std::string reference(const Declaration& resource) const { return secrecy_.conceal(resource.reference()); }

  /// `value` as plain data that gives away none of the compile's Sensitive values.
  Value shown(const Value& value) const {
    return map_leaves(value, [&](const Value& leaf) {
      if (leaf.is(Kind::Sensitive)) return Value::string(Answer::kSensitive);
      if (const auto* binary = leaf.get_if<Binary>()) return Value::string(size_and_digest(binary->bytes()));
      if (leaf.is_undef() || leaf.is_boolean() || (leaf.is_number() && std::isfinite(leaf.as_number()))) return leaf;
      const std::string string = display(references_as_text(leaf));
      return Value::string(utf8::find_invalid(string) ? size_and_digest(string) : secrecy_.conceal(string));
    });
  }

  Compiler& compiler_;
  Recorder& recorder_;
  const CodeTree& tree_;
  Answer& answer_;
  Secrecy secrecy_;
};

}  // namespace

Explained compile_and_explain(NodeCompiler& code, const CodeTree& tree, const Question& question) {
  const std::optional<ReferenceText> reference = reference_in(question.thing);
  const std::string name(without_prefix(without_prefix(question.thing, "$"), "::"));
  Recorder recorder;
  recorder.subject = !reference                                   ? name
                     : canonical_name(reference->type) == "class" ? canonical_name(reference->title)
                                                                  : "";
  const std::unique_ptr<Compiler> compiler = code.prepare(question.node, &recorder);
  compiler->hiera().observe(&recorder);
  Explained explained{.answer = {.node = question.node, .subject = name}};
  const auto fail = [&](const Error& error) {
    explained.errors += fmt::format("{} {}\n", error.name(), error.location().describe());
    if (!explained.answer.failure.empty()) return;
    explained.is_about_code = error.name() != errors::kNotInCatalog;
    explained.answer.failure = secrets_of(*compiler, recorder).conceal(tree.relative(error.render()));
  };
  try {
    compiler->compile();
  } catch (const Error& error) {
    fail(error);
  }
  try {
    Explainer explainer(*compiler, recorder, tree, explained.answer);
    reference ? explainer.about_resource(*reference) : explainer.about_name(name);
  } catch (const Error& error) {
    fail(error);
    explained.is_answered = false;
  }
  return explained;
}

}  // namespace bunraku::preview
