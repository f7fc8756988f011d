#include "hiera/data_file.h"

#include "hiera/eyaml.h"
#include "support/files.h"
#include "support/invisible.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/hocon.h"
#include "value/json.h"
#include "value/nested.h"
#include "value/yaml.h"

namespace bunraku::hiera {
namespace {

Value rename_symbol_keys(const Value& value) {
  check_stack();
  if (value.is_array()) {
    Array items = value.as_array();
    for (Value& item : items) item = rename_symbol_keys(item);
    return Value::array(std::move(items));
  }
  if (value.is_hash()) {
    Hash entries;
    for (const auto& [key, entry] : value.as_hash()) {
      const YamlSymbol* symbol = YamlSymbol::from(key);
      entries.set(symbol != nullptr ? Value::string(symbol->to_string()) : key, rename_symbol_keys(entry));
    }
    return Value::hash(std::move(entries));
  }
  // The other symbols stay. All but `:undef` fail the lookups that reach them.
  const YamlSymbol* symbol = YamlSymbol::from(value);
  if (symbol != nullptr && symbol->to_string() == "default") return Value::default_value();
  return value;
}

}  // namespace

std::optional<Format> format_read_by(std::string_view function) {
  if (function == "yaml_data") return Format::Yaml;
  if (function == "json_data") return Format::Json;
  if (function == "hocon_data") return Format::Hocon;
  if (function == "extlookup_data") return Format::Csv;
  return std::nullopt;
}

DataFile::DataFile(const std::string& path, Format format)
    : source_(add_source(path, read_text_file(path), Quoting::Secret)),
      format_(format),
      contents_(with_string_keys(parse(nullptr))),
      has_ciphertext_(contains(source_text(source_), "ENC[") && holds_ciphertext(contents_)) {
  contents_.freeze();
  if (!contents_.is_hash()) return;
  // A lookup of such a key would only say that nothing was found.
  for (const auto& [key, value] : contents_.as_hash()) {
    if (key.is_string() && has_invisible_edge(key.as_string()))
      warn_of_invisible_character(location_of(key.as_string()));
  }
}

Value DataFile::parse(KeyLocations* locations) const {
  switch (format_) {
    case Format::Yaml: break;
    case Format::Json: return parse_json_source(source_, {.locations = locations});
    case Format::Hocon: {
      const FileTrace::Recording recording(&included_);
      return parse_hocon_source(source_, locations, BareInclude::Skipped);
    }
    case Format::Csv: return parse_extlookup_csv(source_, locations);
  }
  return parse_yaml_source(source_, {.symbols = YamlOptions::Symbols::Marked, .locations = locations});
}

Location DataFile::location_of(std::string_view key) const {
  if (!located_) located_ = parse(&locations_);
  const Location location = locations_.of_key(*located_, key);
  return location.known() ? location : locations_.of_key(*located_, Value::make<YamlSymbol>(key));
}

Value with_string_keys(const Value& value) {
  return any_nested(value, YamlSymbol::from) ? rename_symbol_keys(value) : value;
}

}  // namespace bunraku::hiera
