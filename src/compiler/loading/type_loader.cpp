#include "compiler/loading/type_loader.h"

#include "catalog/former_types.h"
#include "catalog/schema.h"
#include "compiler/loader.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/definition_loader.h"
#include "compiler/ruby_host.h"
#include "environment/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "syntax/type_expression.h"
#include "value/types/type_set.h"

namespace bunraku {

void TypeLoader::define(const ast::TypeAlias& definition) {
  TypeRef& type = types_[definition.key.str()];
  if (type || types::core(definition.key) || find_core_schema(definition.key) != nullptr) {
    throw Error("already-defined", "the type '{}' is already defined", definition.name).at(definition.location);
  }
  type = find_or_make(defined_, &definition, [&] { return define_type(definition, &origin_of(definition.key, "")); });
}

CodeOrigin& TypeLoader::origin_of(std::string_view name, const std::string& path) {
  return origins_.try_emplace(std::string(name), loader_, path).first->second;
}

void TypeLoader::forget_names() {
  resource_types_.clear();
  types_.clear();
}

const PluginIndex& TypeLoader::ruby_types() {
  if (!ruby_types_) {
    std::vector<std::string> directories;
    for (const std::string& library : loader_.environment().library_directories())
      directories.push_back(join_path(library, "puppet/type"));
    ruby_types_.emplace(directories);
  }
  return *ruby_types_;
}

const TypeSchema* TypeLoader::find_schema(std::string_view name) {
  if (contains(name, ":")) return nullptr;
  if (const TypeSchema* core = find_core_schema(name)) return core;
  const PluginIndex::File* file = ruby_types().find(name);
  if (file == nullptr) return nullptr;
  InputLog::note_passing(Input::Contents, file->path);
  if (const auto known = ruby_schemas_.find(name); known != ruby_schemas_.end()) return known->second;
  const TypeSchema* schema = loader_.ruby().load_resource_type(name, file->path);
  if (schema != nullptr) ruby_schemas_.emplace(name, schema);
  return schema;
}

const ResourceSpec* TypeLoader::find_resource_type(std::string_view name) {
  if (const auto found = resource_types_.find(name); found != resource_types_.end()) return &found->second;
  ResourceSpec spec{.schema = find_schema(name)};
  if (spec.schema == nullptr) spec.definition = loader_.definitions().find(Definition::Sort::DefinedType, name);
  if (spec.schema == nullptr && spec.definition == nullptr) return nullptr;
  spec.name = Symbol(capitalize_segments(name));
  return &resource_types_.emplace(name, spec).first->second;
}

TypeRef TypeLoader::find(std::string_view name) {
  loader_.definitions().load_main();
  auto found = types_.find(name);
  if (found == types_.end()) {
    TypeRef type = load(name);
    if (!type) return {};
    found = types_.try_emplace(std::string(name), std::move(type)).first;
  }
  TypeRef type = found->second;
  if (CodeOrigin* origin = InputLog::active() ? find_value(origins_, name) : nullptr) origin->note_use();
  return type;
}

TypeRef TypeLoader::require(std::string_view written) {
  const std::string name = canonical_name(written);
  if (TypeRef type = types::core(name)) return type;
  if (TypeRef type = find(name)) return type;
  Error error("unknown-type", "Resource type not found: {}", written);
  throw_if_former_core_type(error, name);
  error.suggest(written, names_near(name));
  throw error.note("a capitalised word names a type: put quotes around one that is meant as a string");
}

TypeRef TypeLoader::load(std::string_view name) {
  // Nodes cannot be declared as resources, but the one in the catalog can be referred to.
  if (name == "node") return types::resource("Node");
  if (const ResourceSpec* spec = find_resource_type(name)) return types::resource(spec->name);
  // Seeking a defined type may have read a manifest that defines the alias.
  if (const auto found = types_.find(name); found != types_.end()) return found->second;
  if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;
  if (TypeRef type = load_file(name)) return loaded_.emplace(name, std::move(type)).first->second;
  return contains(name, "::") ? load_from_type_set(name) : TypeRef();
}

TypeRef TypeLoader::load_file(std::string_view name) {
  const Environment& environment = loader_.environment();
  if (!environment.directory().empty()) {
    if (TypeRef type = load_from(environment.directory(), name, name)) return type;
  }
  const size_t separator = name.find("::");
  if (const Module* module = environment.find_module(name.substr(0, separator))) {
    const std::string_view inner = separator == std::string_view::npos ? "init_typeset" : name.substr(separator + 2);
    if (TypeRef type = load_from(module->path(), name, inner)) return type;
  }
  if (separator != std::string_view::npos) return {};
  // A data type in Ruby needs no module's name before its own.
  for (const Module* module : environment.modules()) {
    const std::string path = path_for_name(join_path(module->path(), "lib/puppet/datatypes"), name, ".rb");
    if (is_file(path)) return loader_.ruby().load_data_type(name, path, origin_of(name, path));
  }
  return {};
}

TypeRef TypeLoader::load_from(const std::string& directory, std::string_view name, std::string_view inner) {
  if (const std::string path = path_for_name(join_path(directory, "lib/puppet/datatypes"), name, ".rb");
      is_file(path)) {
    return loader_.ruby().load_data_type(name, path, origin_of(name, path));
  }
  const std::string path = path_for_name(join_path(directory, "types"), inner, ".pp");
  if (!is_file(path)) return {};
  const auto& definition =
      only_definition(loader_.code().manifest(path), ast::NodeKind::TypeAlias, name).as<ast::TypeAlias>();
  if (definition.key != name) {
    throw Error("wrong-name", "this file should define '{}', not '{}'", capitalize_segments(name), definition.name)
        .at(definition.location);
  }
  return define_type(definition, &origin_of(name, path));
}

TypeRef TypeLoader::load_from_type_set(std::string_view name) {
  const size_t separator = name.rfind("::");
  const TypeRef owner = loader_.find_type(name.substr(0, separator));
  if (!owner || !owner->is(Sort::TypeSet)) return {};
  return static_cast<const TypeSet&>(*owner).find(name.substr(separator + 2));
}

std::vector<std::string> TypeLoader::resource_names_near(std::string_view name) {
  std::vector<std::string> all = loader_.definitions().names_near(name);
  for (const auto& more : {core_type_names(), ruby_types().names()}) all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::vector<std::string> TypeLoader::names_near(std::string_view name) {
  std::vector<std::string> all = resource_names_near(name);
  for (const auto& entry : types_) all.push_back(entry.first);
  if (const Module* module = loader_.environment().find_module(name.substr(0, name.find("::")))) {
    list_names_below(join_path(module->path(), "types"), ".pp", module->name() + "::", all);
  }
  for (std::string& candidate : all) candidate = capitalize_segments(candidate);
  for (std::string& core : types::core_names()) all.push_back(std::move(core));
  return all;
}

}  // namespace bunraku
