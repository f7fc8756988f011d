#include "preview/check/usage.h"

#include <algorithm>

#include "hiera/lookup.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::preview {
namespace {

void note_name(std::set<std::string, std::less<>>& names, std::string_view name) {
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

std::string NodeUsage::to_bytes() const {
  Names files;
  for (const std::string& path : backend_files_) files.insert(tree_.relative(path));
  std::string out;
  for (const Names* names : std::initializer_list<const Names*>{
           &keys_, &classes_, &files, &node_definitions_, &set_variables_, &unset_variables_, &absent_legacy_facts_}) {
    pack(out, static_cast<uint32_t>(names->size()));
    for (const std::string& name : *names) pack(out, name);
  }
  return out;
}

void Usage::add(uint32_t node, Unpacker& in) {
  const auto each_name = [&](FunctionRef<void(std::string_view)> take) {
    for (uint32_t left = in.number(); left > 0; --left) take(in.text());
  };
  for (StringSet* names : {&keys, &classes, &backend_files, &node_definitions}) {
    each_name([&](std::string_view name) {
      if (!names->contains(name)) names->emplace(name);
    });
  }
  each_name([&](std::string_view name) { variables[std::string(name)].is_ever_set = true; });
  each_name([&](std::string_view name) { add_node(variables[std::string(name)].unset_on, node); });
  each_name([&](std::string_view name) { add_node(variables[std::string(name)].legacy_fact_absent_on, node); });
}

}  // namespace bunraku::preview
