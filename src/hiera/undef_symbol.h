#pragma once

#include "value/nested.h"
#include "value/yaml.h"

namespace bunraku::hiera {

/// Whether `value` is YAML's `:undef`. A manifest sees it as undef, but within a lookup it is a value like any other:
/// it wins a deep merge, and it displaces a class parameter's default. So it stays a symbol until it leaves the lookup.
inline bool is_undef_symbol(const Value& value) {
  const YamlSymbol* symbol = YamlSymbol::from(value);
  return symbol != nullptr && symbol->to_string() == "undef";
}

/// `value` as a manifest sees it, with undef for each `:undef`.
inline Value without_undef_symbols(Value value) {
  if (!any_nested(value, is_undef_symbol)) return value;
  return map_leaves(value, [](const Value& leaf) { return is_undef_symbol(leaf) ? Value() : leaf; });
}

}  // namespace bunraku::hiera
