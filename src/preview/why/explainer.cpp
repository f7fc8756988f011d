#include "preview/why/explainer.h"

#include <algorithm>

#include "classify/inventory.h"
#include "compiler/hiera_access.h"
#include "hiera/data_file.h"
#include "hiera/key.h"
#include "support/error.h"
#include "value/regexp.h"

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

/// As it is written, before any interpolation or decryption.
std::optional<Value> value_in_data_file(const std::string& path, std::string_view name) {
  const hiera::Format format = path.ends_with(".json")   ? hiera::Format::Json
                               : path.ends_with(".conf") ? hiera::Format::Hocon
                               : path.ends_with(".csv")  ? hiera::Format::Csv
                                                         : hiera::Format::Yaml;
  try {
    const hiera::Key key(name);
    return key.dig(hiera::DataFile(path, format).contents().as_hash().get(key.root()));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string inventory_words(const InventoryNode::Origin& origin) {
  return origin.class_name.empty() ? "the inventory's node" : "inventory class " + origin.class_name;
}

bool is_classified(const Declaration& resource) { return resource.is_class() && !resource.cause.known(); }

}  // namespace

Answer::Place Explainer::place(Location location) const {
  return {tree_.relative(location.path()), static_cast<uint32_t>(location.line())};
}

const Recorder::Lookup* Explainer::look_up(const std::string& key, Scope& scope) {
  if (recorder_.lookups_of(key).empty()) lookup_first(scope, {Value::string(key)}, nullptr, {});
  return recorder_.lookups_of(key).front();
}

std::optional<Answer::Setting> Explainer::key(const std::string& name) {
  const Recorder::Lookup& lookup = *look_up(name, compiler_.node_scope());
  if (!lookup.found) return std::nullopt;
  Answer::Setting setting{name, *lookup.found};
  add_data_sources(setting, lookup, true);
  return concealed(std::move(setting));
}

void Explainer::add_data_sources(Answer::Setting& setting, const Recorder::Lookup& lookup, bool counts) const {
  if (lookup.explanation.verdicts().empty()) return;
  const hiera::Verdict& verdict = lookup.explanation.verdicts().front();
  const auto is_used = [](const hiera::Candidate& candidate) { return candidate.used; };
  const bool merges = std::count_if(verdict.candidates.begin(), verdict.candidates.end(), is_used) > 1;
  if (merges && counts) setting.merge = fmt::format("{} ({})", verdict.strategy, verdict.chosen_by);
  const InventoryNode* inventory = compiler_.node().inventory_node.get();
  const auto origins = inventory != nullptr ? inventory->origins_of_parameter(hiera::Key(lookup.key).root().as_string())
                                            : std::vector<InventoryNode::Origin>();
  for (const hiera::Candidate& candidate : verdict.candidates) {
    const Standing standing = !candidate.used || !counts ? Standing::Lost : merges ? Standing::Merged : Standing::Won;
    if (!origins.empty() && candidate.location == origins.front().place) {
      // The inventory merges containers, and replaces anything else.
      const bool adds_up = lookup.found && (lookup.found->is_array() || lookup.found->is_hash()) && origins.size() > 1;
      for (const InventoryNode::Origin& origin : origins) {
        const Standing own = standing == Standing::Lost    ? standing
                             : adds_up                     ? Standing::Merged
                             : &origin == &origins.front() ? standing
                                                           : Standing::Lost;
        setting.sources.push_back({own, place(origin.place), inventory_words(origin)});
      }
      continue;
    }
    setting.sources.push_back(
        {standing, place(candidate.location), fmt::format("Hiera, {} level \"{}\"", candidate.layer, candidate.level),
         candidate.location.known() ? value_in_data_file(std::string(candidate.location.path()), lookup.key)
                                    : std::nullopt});
  }
}

Answer::Setting Explainer::attribute(const Declaration& resource, Symbol name) {
  Answer::Setting setting{name.str(), resource.get(name)};
  std::vector<Recorder::Assignment> assignments = recorder_.history_of(resource).assignments;
  std::reverse(assignments.begin(), assignments.end());
  bool settled = false;
  bool has_data = false;
  for (const auto& [attribute, origin] : assignments) {
    if (attribute.name != name) continue;
    if (origin == AttributeOrigin::Data) {
      has_data = true;
      add_data_sources(setting, *look_up(fmt::format("{}::{}", resource.definition()->name, name), *resource.scope),
                       !settled);
    } else {
      const bool alone = setting.sources.empty() && !attribute.appends;
      const bool from_classifier = origin == AttributeOrigin::Declaration && is_classified(resource);
      setting.sources.push_back(
          {settled ? Standing::Lost
           : alone ? Standing::Won
                   : Standing::Merged,
           place(attribute.location.known() ? attribute.location : resource.cause),
           std::string(from_classifier ? "the classifier" : kOriginWords[static_cast<size_t>(origin)]),
           attribute.value});
    }
    settled = settled || !attribute.appends;
  }
  if (setting.sources.size() == 1) setting.sources.front().standing = Standing::Won;
  if (resource.definition() != nullptr) add_what_a_parameter_passed_over(setting, resource, name, has_data);
  return concealed(std::move(setting));
}

/// The compile never reads the data of a parameter that is given, nor the default of one that has a value.
void Explainer::add_what_a_parameter_passed_over(Answer::Setting& setting, const Declaration& resource, Symbol name,
                                                 bool has_data) {
  const ast::Parameter* parameter = find_parameter(resource.definition()->parameters, name);
  if (parameter == nullptr) return;
  if (Scope* scope = resource.is_class() && !has_data ? compiler_.class_scope(resource.definition()->name) : nullptr) {
    try {
      add_data_sources(setting, *look_up(fmt::format("{}::{}", resource.definition()->name, name), *scope), false);
    } catch (const Error&) {
      // Data that the node does not use may be faulty.
    }
  }
  const std::string_view words = kOriginWords[static_cast<size_t>(AttributeOrigin::ParameterDefault)];
  const auto is_default = [&](const Answer::Source& source) { return source.origin == words; };
  if (parameter->default_value == nullptr || std::any_of(setting.sources.begin(), setting.sources.end(), is_default))
    return;
  const auto* literal = parameter->default_value->get_if<ast::Literal>();
  setting.sources.push_back({Standing::Lost, place(parameter->location), std::string(words),
                             literal != nullptr ? std::optional(literal->value) : std::nullopt});
}

Answer::Setting Explainer::concealed(Answer::Setting setting) const {
  const bool is_secret = shown_.holds_secret(setting.value) ||
                         std::any_of(setting.sources.begin(), setting.sources.end(), [&](const Answer::Source& source) {
                           return source.value && shown_.holds_secret(*source.value);
                         });
  setting.value = shown_.of(setting.value);
  for (Answer::Source& source : setting.sources)
    source.value = source.value && !is_secret ? std::optional(shown_.of(*source.value)) : std::nullopt;
  return setting;
}

/// The class that brought `resource` in by inheriting it, or null. A parent is declared just before its child.
const Declaration* Explainer::heir_of(const Declaration& resource) const {
  const auto& all = compiler_.resources().all();
  const Declaration* next = resource.position + 1 < all.size() ? all[resource.position + 1].get() : nullptr;
  const bool inherits = next != nullptr && resource.is_class() && next->is_class() && next->cause == resource.cause &&
                        next->definition()->parent == resource.definition()->name;
  return inherits ? next : nullptr;
}

/// From the class up to the node's file.
std::vector<Answer::Step> Explainer::classifier_steps(const Declaration& resource) const {
  const InventoryNode* inventory = compiler_.node().inventory_node.get();
  const auto origins = inventory != nullptr ? inventory->origins_of_puppet_class(resource.definition()->name)
                                            : std::vector<InventoryNode::Origin>();
  std::vector<Answer::Step> steps;
  std::string what = reference(resource);
  for (const InventoryNode::Origin& origin : origins) {
    steps.push_back({what, "listed", place(origin.place)});
    what = inventory_words(origin);
  }
  if (!origins.empty())
    steps.push_back({"inventory node " + inventory->name, "defined", {tree_.relative(inventory->file), 1}});
  return steps;
}

std::vector<Answer::Step> Explainer::chain(const Declaration& resource) {
  std::vector<Answer::Step> steps;
  for (const Declaration* at = &resource; at != &compiler_.top_scope().resource() || steps.empty();) {
    const Definition* definition = at->definition();
    if (at->position <= compiler_.top_scope().resource().position) return {{reference(*at), "built in"}};
    if (const Declaration* heir = heir_of(*at)) {
      steps.push_back({reference(*at), "inherited", place(heir->definition()->location)});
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
      steps.push_back({"node " + name, "matched", place(at->cause)});
      break;
    }
    steps.push_back(
        {reference(*at), at->is_class() && !at->location.known() ? "included" : "declared", place(at->cause)});
    at = &at->scope->resource();
  }
  return {steps.rbegin(), steps.rend()};
}

std::vector<Answer::Step> Explainer::others(const Declaration& resource) {
  const Recorder::History& history = recorder_.history_of(resource);
  std::vector<Answer::Step> steps;
  if (history.realized) steps.push_back({reference(resource), "is virtual, and realized", place(*history.realized)});
  std::vector<Location> seen{resource.cause};
  for (const auto& [by, location] : history.inclusions) {
    if (std::find(seen.begin(), seen.end(), location) != seen.end()) continue;
    seen.push_back(location);
    steps.push_back({reference(*by), "includes it", place(location)});
  }
  if (resource.is_class() && !is_classified(resource)) {
    if (const auto listed = classifier_steps(resource); !listed.empty())
      steps.push_back({listed[1].what, "lists it", listed[0].place});
  }
  return steps;
}

}  // namespace bunraku::preview
