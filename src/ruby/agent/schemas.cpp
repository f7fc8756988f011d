#include "ruby/agent/schemas.h"

#include <algorithm>

#include "catalog/core_types.h"
#include "engine/provider_set.h"
#include "environment/environment.h"
#include "environment/library_files.h"
#include "environment/tree_pin.h"
#include "ruby/agent/bridge.h"
#include "ruby/agent/facts.h"
#include "ruby/callbacks.h"
#include "ruby/context.h"
#include "ruby/vm.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::ruby {
namespace {

/// The members of Bunraku::Types::CoreAttribute.
Value describe_attribute(const Attribute& row) {
  return Value::array({Value::string(row.name), Value::boolean(row.role == Attribute::Role::Property),
                       Value::boolean(row.role == Attribute::Role::Key), Value::string(row.words),
                       Value::string(row.foreign_words), Value::string(row.default_value), Value::string(row.feature),
                       Value::boolean(row.in_ruby != InRuby::Strings),
                       Value::boolean(row.in_ruby == InRuby::SymbolsOrBooleans)});
}

/// Its attributes, its further features, whether it is isomorphic, and the providers that only Puppet has.
Value describe_core_type(CallbackArguments given) {
  const CoreType* type = find_core_type(given.string(0));
  if (type == nullptr) return {};
  return Value::array({array_from(type->attributes, describe_attribute), Value::string(type->features),
                       Value::boolean(type->isomorphic), Value::string(type->foreign_providers)});
}

Value list_provider_features(CallbackArguments given) {
  Hash features;
  for (const engine::ProviderRow* row : engine::native_providers(given.string(0))) {
    if (!row->doc.empty()) features.set(row->name, Value::string(row->features));
  }
  return Value::hash(std::move(features));
}

std::vector<Symbol>& extended_types() {
  static std::vector<Symbol> types;
  return types;
}

void note_extended(CallbackArguments given) {
  if (const Symbol type(given.string(0)); !is_extended(type)) extended_types().push_back(type);
}

constexpr NamedCallback kSchemaCallbacks[] = {
    {"core_type", describe_core_type},
    {"metaparameters", [](CallbackArguments) { return array_from(metaparameter_table(), describe_attribute); }},
    {"provider_features", list_provider_features},
    {"core_type_extended", note_extended},
    {"core_type_names", [](CallbackArguments) { return Value::strings(core_type_names()); }},
    {"event_text", [](CallbackArguments given) { return Value::string(engine::event_text(given[0])); }},
};

}  // namespace

RubySchema::RubySchema(std::string_view type_name, const Hash& description)
    : class_(description.get("type")),
      title_is_key_(description.get("whole_title").truthy()),
      computes_title_(description.get("own_title").truthy()) {
  name = Symbol(type_name);
  properties = symbols_in(description.get("properties"));
  parameters = symbols_in(description.get("parameters"));
  key_attributes = symbols_in(description.get("keys"));
  isomorphic = description.get("isomorphic").truthy();
  refreshable = call(class_, "method_defined?", {Value::string("refresh")}).truthy();
}

std::vector<CatalogParameter> RubySchema::parse_title(std::string_view title) const {
  if (title_is_key_) return TypeSchema::parse_title(title);
  const Value implied = call(constant("Bunraku::Types"), "title_attributes", {class_, Value::string(title)});
  std::vector<CatalogParameter> attributes;
  for (const auto& [key, value] : implied.as_hash()) {
    if (key.is_string() && !value.is_undef()) attributes.push_back({Symbol(key.as_string()), value});
  }
  return attributes;
}

std::unique_ptr<RubySchema> load_schema(std::string_view name, const std::string& path) {
  const Value description = call(constant("Bunraku::Types"), "schema", {Value::string(name), Value::string(path)});
  return description.is_hash() ? std::make_unique<RubySchema>(name, description.as_hash()) : nullptr;
}

bool adds_attribute(std::string_view type, std::string_view name) {
  if (!booted() && library_files(used_environment(), fmt::format("puppet/provider/{}", type)).empty()) return false;
  const PathRedirect redirect(&used_environment().pin());
  return call(constant("Bunraku::Types"), "accepts?", {Value::string(type), Value::string(name)}).truthy();
}

bool is_extended(Symbol core_type) { return contains(extended_types(), core_type); }

Value docs_of_type(std::string_view name) { return call(constant("Bunraku::Types"), "docs", {Value::string(name)}); }

void define_schema_callbacks() { define_callbacks(kSchemaCallbacks); }

void define_agent_callbacks() {
  define_schema_callbacks();
  define_fact_callbacks();
  define_run_callbacks();
  define_parent_callbacks();
  define_file_callbacks();
  define_command_callbacks();
}

}  // namespace bunraku::ruby
