#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

class KeyLocations;

/// A plain scalar, or one with a tag, as the parser found it.
struct YamlScalar {
  std::string_view text;
  std::string_view tag;  ///< Empty, or in full: "tag:yaml.org,2002:int", "!ruby/symbol".
};

struct YamlOptions;

/// What YAML leaves to each language's library.
struct YamlRules {
  /// Gives a scalar its value, or throws Error; the parser adds the location.
  Value (*resolve)(const YamlScalar& scalar, const YamlOptions& options);
  /// Whether `<<` replaces keys that were written before it, as in Ruby. In Python a written key always wins.
  bool merge_overrides;
  /// Whether a quoted `"<<"` is an ordinary key and a second document is an error, as in Python.
  bool strict = false;
  /// Whether a key that a map has twice is an error. It needs `merge_overrides` to be false.
  bool unique_keys = false;
};

/// The rules of Ruby's Psych, which Puppet and Hiera read with.
extern const YamlRules kPsychRules;
/// Whether Psych takes `text`, unquoted, for a string rather than for a number, a date or the like.
bool psych_reads_as_string(std::string_view text);

struct YamlOptions {
  /// What becomes of `:name`. Value has no symbols.
  enum class Symbols : uint8_t {
    Name,    ///< The string "name".
    Marked,  ///< A YamlSymbol, for a caller that must tell `:name` from `name`.
  };

  const YamlRules* rules = &kPsychRules;
  Symbols symbols = Symbols::Name;
  /// Reads a map tagged `!ruby/object:Class` as a plain hash, and dates and times as strings: for fact files and
  /// reports. Otherwise both are errors, as with Ruby's `safe_load`.
  bool ruby_objects = false;
  /// Filled in by `parse_yaml_source`, if given.
  KeyLocations* locations = nullptr;
};

/// Reads the first document; undef if there is none. Anchors and merge keys work, and aliases share their anchor's
/// value; a document that they would swell beyond reason is an error. A byte order mark is skipped. Throws Error with
/// the line in `path`, which may be any name for the text, or empty. The text is not kept, and no error quotes it.
Value parse_yaml(std::string_view text, std::string_view path = "", const YamlOptions& options = {});
/// The same for a source registered with `add_source`; errors also give the column.
Value parse_yaml_source(uint32_t file, const YamlOptions& options = {});
/// Reads and parses a file.
Value read_yaml_file(const std::string& path, const YamlOptions& options = {});

/// Ruby's `to_yaml`: one document, from `---` to a last newline. Rich values are written as their `to_s`, except the
/// two below. No anchors are written.
std::string to_yaml(const Value& value);

/// A value for `to_yaml` that is written with a tag: `yaml_tagged("!ruby/object:Puppet::Node::Facts", hash)`.
Value yaml_tagged(std::string tag, Value contents);

/// A Ruby symbol, which `to_yaml` writes as `:name`. Make one with `Value::make<YamlSymbol>(name)`.
class YamlSymbol final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  explicit YamlSymbol(std::string_view name) : name_(name) {}
  /// Null unless `value` is a symbol.
  static const YamlSymbol* from(const Value& value) { return value.get_if<YamlSymbol>(); }

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  std::string to_string() const override { return name_; }

 private:
  std::string name_;
};

}  // namespace bunraku
