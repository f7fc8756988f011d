#include "classify/classification.h"

#include "support/error.h"
#include "support/log.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

Error bad_classification(std::string_view what, std::string_view expected, const Value& given) {
  return Error("classifier-output", "{} must be {}, not {}", what, expected, a_type_label(given));
}

Classification::Class classified_class(const Value& name, const Value& parameters) {
  if (!name.is_string()) throw bad_classification("a class's name", "a string", name);
  // Classifiers write "no parameters" in many ways.
  const bool none =
      !parameters.truthy() || parameters == "" || (parameters.is_array() && parameters.as_array().empty());
  if (!none && !parameters.is_hash()) {
    throw bad_classification(fmt::format("the parameters of class '{}'", name.as_string()), "a hash", parameters);
  }
  return {std::string(name.as_string()), none ? Value() : parameters};
}

std::vector<Classification::Class> classified_classes(const Value& given) {
  std::vector<Classification::Class> classes;
  if (given.is_hash()) {
    for (const auto& [name, parameters] : given.as_hash()) classes.push_back(classified_class(name, parameters));
  } else if (given.is_array()) {
    for (const Value& name : given.as_array()) classes.push_back(classified_class(name, {}));
  } else if (given.truthy()) {
    throw bad_classification("'classes'", "an array or a hash", given);
  }
  return classes;
}

Classification read_classification(const Value& document) {
  if (!document.is_hash()) throw bad_classification("the output", "a YAML hash", document);
  const Hash& answer = document.as_hash();
  Classification result{.classes = classified_classes(answer.get("classes"))};
  if (const Value parameters = answer.get("parameters"); parameters.truthy()) {
    if (!parameters.is_hash()) throw bad_classification("'parameters'", "a hash", parameters);
    for (const auto& [name, value] : parameters.as_hash()) result.parameters.set(ruby_to_s(name), value);
  }
  if (const Value environment = answer.get("environment"); environment.truthy()) {
    if (!environment.is_string()) throw bad_classification("'environment'", "a string", environment);
    result.environment = environment.as_string();
  }
  return result;
}

Classification ask_external_classifier(const Settings& settings, std::string_view node_name) {
  const std::string command = settings.string("external_nodes");
  if (!command.starts_with('/')) {
    throw Error("classifier-not-set", "with node_terminus = exec, external_nodes must start with an absolute path")
        .note(fmt::format("it is '{}'", command));
  }
  if (node_name.starts_with('-')) throw Error("node-name", "the classifier would take this node's name for an option");
  const std::vector<std::string_view> words = Regex::get(R"(\s+)").split(command);
  std::vector<std::string> arguments(words.begin(), words.end());
  arguments.emplace_back(node_name);

  const ProcessResult result = run_process(arguments, {.environment = {{"LANG", "C"}, {"LC_ALL", "C"}}});
  if (!result.succeeded()) {
    Error error("classifier-failed", "{} exited with status {}", arguments[0], result.status);
    if (!trim(result.errors).empty()) error.note(std::string(trim(result.errors)));
    throw std::move(error);
  }
  if (trim(result.output).empty()) {
    throw Error(errors::kNodeNotFound, "{} printed nothing, so it does not know this node", arguments[0]);
  }
  return read_classification(parse_yaml(result.output, "the output of " + arguments[0]));
}

}  // namespace

void Classification::overlay(const Hash& more_classes, const Hash& data) {
  for (const auto& [name, given] : more_classes) {
    Class added = classified_class(name, given);
    Class* same = find_where(classes, [&](const Class& old) { return old.name == added.name; });
    if (same == nullptr) {
      classes.push_back(std::move(added));
    } else if (same->parameters.is_undef()) {
      same->parameters = added.parameters;
    } else if (added.parameters.is_hash()) {
      Hash merged = same->parameters.as_hash();
      for (const auto& [key, value] : added.parameters.as_hash()) merged.set(key, value);
      same->parameters = Value::hash(std::move(merged));
    }
  }
  for (const auto& [key, value] : data) {
    const std::string name = ruby_to_s(key);
    keys.push_back({.name = name, .value = value});
    if (!contains(name, "::")) parameters.set(name, value.fresh_copy());
  }
}

Inventory* Classifier::inventory() {
  if (inventory_ == nullptr && settings_.string("node_terminus") == "inventory") {
    inventory_ = std::make_unique<Inventory>(settings_.string("inventory"));
    inventory_->use_saved_facts(saved_facts_);
  }
  if (stale_) inventory_->refresh();
  stale_ = false;
  return inventory_.get();
}

Classification Classifier::classify(std::string_view node_name, FactsOnDemand facts) {
  const std::string terminus = settings_.string("node_terminus");
  if (settings_.given_by_flag("inventory") && !settings_.given("node_terminus")) {
    log::warning_once("inventory unused", "--inventory gives nodes their classes only with --node_terminus inventory");
  }
  if (terminus == "plain") return {};
  if (terminus != "exec" && terminus != "inventory") {
    throw Error("node-terminus-unsupported", "node_terminus = {} is not supported: use plain, exec or inventory",
                terminus);
  }
  try {
    if (terminus == "exec") return ask_external_classifier(settings_, node_name);
    if (!inventory()->has_node(node_name)) return {.unlisted = true};
    return classification_of(inventory()->node(node_name, facts));
  } catch (Error& error) {
    error.prefix(fmt::format("cannot classify {}", node_name));
    throw;
  }
}

}  // namespace bunraku
