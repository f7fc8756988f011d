#include "compiler/node_variables.h"

#include "compiler/compiler.h"
#include "compiler/names.h"
#include "environment/environment.h"
#include "facts/facts.h"

namespace bunraku {

NodeVariables::NodeVariables(const NodeData& node, const Environment& environment)
    : node_(node), environment_(environment), fixed_(node.parameters) {
  const Value name = Value::string(environment.name());
  Hash server_facts = node.server_facts;
  server_facts.set("environment", name);
  fixed_.set("environment", name)
      .set("trusted", node.trusted.is_undef() ? local_trusted_data(node.name) : node.trusted)
      .set("server_facts", Value::hash(std::move(server_facts)));
  fixed_.get("trusted").freeze();
  fixed_.get("server_facts").freeze();
}

const Value* NodeVariables::find(Symbol name) {
  if (name == names().facts) return &node_.facts->all();
  if (const Value* value = fixed_.find(name.view())) return value;
  if (const Value* value = node_.facts->read(name)) return value;
  return node_.server_facts.find(name.view());
}

bool NodeVariables::is_set(Symbol name) {
  return name == names().facts || fixed_.contains(name.view()) || node_.facts->find(name) != nullptr ||
         node_.server_facts.contains(name.view());
}

const Value* NodeVariables::find_setting_variable(Symbol name) {
  if (const auto known = settings_.find(name); known != settings_.end()) return &known->second;
  if (name == "all_local") {
    Hash all;
    for (const SettingDefinition& setting : all_settings()) {
      if (const Value* value = find_setting_variable(Symbol(setting.name))) all.set(setting.name, *value);
    }
    return &(settings_[name] = Value::hash(std::move(all)));
  }
  if (name == names().name || find_setting(name) == nullptr) return nullptr;
  return &settings_.emplace(name, environment_.setting(name)).first->second;
}

std::vector<std::string> NodeVariables::list() {
  std::vector<std::string> all;
  for (const Hash* variables :
       {&node_.parameters, &node_.facts->all().as_hash(), &node_.server_facts, &std::as_const(fixed_)}) {
    for (const auto& entry : *variables) {
      if (entry.key.is_string()) all.emplace_back(entry.key.as_string());
    }
  }
  all.push_back(names().facts.str());
  return all;
}

}  // namespace bunraku
