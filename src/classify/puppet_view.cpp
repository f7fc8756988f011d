// An inventory's node as Puppet sees it.

#include "classify/classification.h"
#include "classify/python_scalars.h"
#include "support/log.h"
#include "support/string_map.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku {
namespace {

/// A copy that shares no container with the inventory, since a module's Ruby may change it.
Value as_puppet_data(const Value& value) {
  return map_leaves(value, [](const Value& leaf) {
    const PythonScalar* scalar = PythonScalar::from(leaf);
    if (scalar == nullptr) return leaf;
    return scalar->sort() == PythonScalar::Sort::Bytes ? byte_string(scalar->text()) : Value::string(scalar->text());
  });
}

/// Puppet refuses a node whose classifier sets one of these, but for `trusted`, which it ignores.
bool is_reserved_variable(std::string_view name) {
  return name == "facts" || name == "trusted" || name == "server_facts" || name == "name" || name == "title" ||
         name == "module_name" || name.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::string puppet_class_of(std::string_view application) {
  const std::string name = ascii_lower(without_prefix(application, "::"));
  return replace_all(replace_all(replace_all(name, "@", "::"), ".", "::"), "-", "_");
}

Classification classification_of(InventoryNode node) {
  Classification result{.environment = node.environment_chosen ? node.environment : ""};
  StringSet listed;
  for (const std::string& application : node.applications) {
    std::string name = puppet_class_of(application);
    if (listed.insert(name).second) result.classes.push_back({.name = std::move(name)});
  }
  for (const auto& [key, value] : node.parameters.as_hash()) {
    const std::string_view name = key.as_string();
    if (is_reserved_variable(name)) {
      const Location location = node.origins_of_parameter(name).front().location;
      const std::string message = fmt::format("Puppet reserves ${}, so it does not get this parameter", name);
      log::warning_once(message + location.describe(), message, location);
    } else if (!contains(name, "::")) {
      result.parameters.set(key, as_puppet_data(value));
    } else if (!value.is_undef()) {
      result.keys.push_back(
          {std::string(name), as_puppet_data(value), node.origins_of_parameter(name).front().location});
    }
  }
  result.inventory_node = std::make_shared<const InventoryNode>(std::move(node));
  return result;
}

Value external_classification(const Classification& classification) {
  StringMap<Hash> given;
  for (const auto& [name, parameters] : classification.classes) {
    given[name] = parameters.hash_or_empty();
  }
  Hash variables = classification.parameters;
  for (const NodeKey& key : classification.keys) {
    const size_t last = key.name.rfind("::");
    const auto owner = last == std::string::npos ? given.end() : given.find(key.name.substr(0, last));
    if (owner != given.end()) {
      owner->second.set(key.name.substr(last + 2), key.value);
    } else {
      variables.set(key.name, key.value);
    }
  }
  Hash classes;
  for (const Classification::Class& entry : classification.classes)
    classes.set(entry.name, Value::hash(given[entry.name]));
  Hash document{{"classes", Value::hash(std::move(classes))}, {"parameters", Value::hash(std::move(variables))}};
  if (!classification.environment.empty()) document.set("environment", Value::string(classification.environment));
  return Value::hash(std::move(document));
}

}  // namespace bunraku
