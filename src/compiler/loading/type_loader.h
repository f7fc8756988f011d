#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/definition.h"
#include "compiler/loading/code_origin.h"
#include "compiler/loading/plugin_index.h"
#include "support/string_map.h"
#include "value/type.h"

namespace bunraku {

class Loader;

/// Finds what a capitalised name stands for: a resource type, an alias or a data type. Names are canonical.
class TypeLoader {
 public:
  explicit TypeLoader(Loader& loader) : loader_(loader) {}

  /// For an alias that stands in a manifest. Throws Error if the name is taken.
  void define(const ast::TypeAlias& definition);
  const ResourceSpec* find_resource_type(std::string_view name);
  TypeRef find(std::string_view name);
  /// A core type too. `written` is the name as a manifest has it. Throws an Error that suggests the nearest name.
  TypeRef require(std::string_view written);
  /// Names that a misspelt `name` might have meant.
  std::vector<std::string> resource_names_near(std::string_view name);
  std::vector<std::string> names_near(std::string_view name);
  const PluginIndex& ruby_types();

  /// As those of FunctionLoader.
  void forget_names();
  void unload() { loaded_.clear(); }
  /// Until this is called, `define` gives the same type for the same definition.
  void forget_definitions() { defined_.clear(); }

 private:
  const TypeSchema* find_schema(std::string_view name);
  CodeOrigin& origin_of(std::string_view name, const std::string& path);
  TypeRef load(std::string_view name);
  TypeRef load_file(std::string_view name);
  TypeRef load_from(const std::string& directory, std::string_view name, std::string_view inner);
  TypeRef load_from_type_set(std::string_view name);

  Loader& loader_;
  StringMap<ResourceSpec> resource_types_;
  StringMap<TypeRef> types_;
  StringMap<TypeRef> loaded_;  ///< What `load_file` gave for each name.
  std::unordered_map<const ast::TypeAlias*, TypeRef> defined_;
  StringMap<CodeOrigin> origins_;  ///< By the name of the type, which may need it for as long as the process lasts.
  StringMap<const TypeSchema*> ruby_schemas_;
  std::optional<PluginIndex> ruby_types_;
};

}  // namespace bunraku
