#include "preview/check/usage.h"

#include <algorithm>

#include "hiera/lookup.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::preview {
namespace {

enum class Used : uint8_t { Key, Class, NodeDefinition, BackendFile, SetVariable, UnsetVariable, AbsentLegacyFact };

template <class Set>
void note_name(Set& names, std::string_view name) {
  if (!names.contains(name)) names.emplace(name);
}

void add_node(NodeSet& nodes, uint32_t node) { nodes.insert(std::ranges::upper_bound(nodes, node), node); }

}  // namespace

std::string host_name(const Value& host) { return ascii_lower(display(host)); }

std::string_view top_level_name(std::string_view expression) {
  const std::string_view name = without_prefix(without_prefix(expression, "::"), "facts.");
  return name.substr(0, name.find('.'));
}

void NodeUsage::watch(Compiler& compiler) {
  compiler.hiera().observe(this);
  for (const auto& entry : compiler.node().classes) note_name(classes_, canonical_name(entry.key.as_string()));
}

void NodeUsage::conclude(Compiler& compiler) {
  for (const std::string& name : compiler.classes()) note_name(classes_, name);
  if (const Scope& scope = compiler.node_scope(); !scope.is_top())
    node_definitions_.insert(
        host_name(scope.source().pattern.is_undef() ? Value::string(scope.source().name) : scope.source().pattern));
  // A manifest may set a variable after the first lookups, as it does a role.
  std::erase_if(unset_variables_, [&](const std::string& name) { return set_variables_.contains(name); });
  absent_legacy_facts_.clear();
  for (const std::string& name : unset_variables_) {
    if (compiler.hint_for_legacy_fact(top_level_name(name), FactSyntax::Hiera)) absent_legacy_facts_.insert(name);
  }
}

void NodeUsage::key_sought(std::string_view root, std::string_view /*for_key*/) { note_name(keys_, root); }

void NodeUsage::hierarchy_variable_read(std::string_view expression, bool is_set) {
  note_name(is_set ? set_variables_ : unset_variables_, expression);
}

void NodeUsage::backend_file_read(const std::string& path) { note_name(backend_files_, path); }

std::vector<std::string> NodeUsage::pieces() const {
  std::vector<std::string> all;
  const auto add = [&](Used used, const Names& names) {
    for (const std::string& name : names) all.push_back(packed(used, name));
  };
  add(Used::Key, keys_);
  add(Used::Class, classes_);
  add(Used::NodeDefinition, node_definitions_);
  add(Used::SetVariable, set_variables_);
  add(Used::UnsetVariable, unset_variables_);
  add(Used::AbsentLegacyFact, absent_legacy_facts_);
  for (const std::string& path : backend_files_) all.push_back(packed(Used::BackendFile, tree_.relative(path)));
  return all;
}

void Usage::add(uint32_t node, Unpacker& in) {
  const auto used = in.get<Used>();
  const std::string_view name = in.text();
  switch (used) {
    case Used::Key: note_name(keys, name); break;
    case Used::Class: note_name(classes, name); break;
    case Used::NodeDefinition: note_name(node_definitions, name); break;
    case Used::BackendFile: note_name(backend_files, name); break;
    case Used::SetVariable: variables[std::string(name)].is_ever_set = true; break;
    case Used::UnsetVariable: add_node(variables[std::string(name)].unset_on, node); break;
    case Used::AbsentLegacyFact: add_node(variables[std::string(name)].legacy_fact_absent_on, node); break;
  }
}

}  // namespace bunraku::preview
