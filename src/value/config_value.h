#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "value/key_locations.h"

namespace bunraku {

/// The names of the errors that one kind of file raises.
struct ConfigErrors {
  const char* invalid;
  const char* unknown_key = invalid;
  const char* missing_key = invalid;
};

/// A value in a configuration file, with its location and a label for messages. Each reader throws Error at that
/// location if the value is absent or of another type. No message shows a value, which may be a password.
///
///     const ConfigValue stage = plan["stages"].list("a stage").front();
///     stage.allow_only({"name", "sudo"});
///     if (const ConfigValue sudo = stage["sudo"]) options.sudo = sudo.boolean();
class ConfigValue {
 public:
  /// The top of a document, with the `locations` that its parser recorded. `label` is a noun, such as "a plan".
  ConfigValue(Value value, std::string label, ConfigErrors errors, Location location = {}, KeyLocations locations = {});

  /// False for the value of a key that its map lacks. A null is present.
  explicit operator bool() const { return missing_from_.empty(); }
  /// Undef if absent.
  const Value& value() const { return value_; }
  /// Neither absent, null nor false.
  bool truthy() const { return value_.truthy(); }
  /// That of the key or the item, or else that of the map or list around it.
  Location location() const { return location_; }
  /// An error of the file's kind, at this value.
  Error error(std::string_view message) const;
  /// "LABEL must be WHAT", or for an absent value "MAP needs the key LABEL".
  Error must_be(std::string_view what) const;

  const Hash& map() const;
  /// A YAML symbol counts as its name, and of two such keys the later wins. An absent or null map has no keys.
  ConfigValue operator[](std::string_view key) const;
  /// Of a map whose keys are strings or symbols.
  std::vector<std::pair<std::string, ConfigValue>> entries() const;
  /// Throws unless this is a map with no other keys.
  void allow_only(const std::vector<std::string>& keys) const;
  /// The items of a list, each with `label`.
  std::vector<ConfigValue> list(std::string_view label) const;
  /// The same, and any other value as the only item.
  std::vector<ConfigValue> items(std::string_view label) const;

  std::string string() const;
  /// `fallback` unless the value is `truthy`.
  std::string string_or(std::string_view fallback = "") const { return truthy() ? string() : std::string(fallback); }
  std::string nonempty_string() const;
  /// One such string, or a list of them.
  std::vector<std::string> nonempty_strings() const;
  /// A string fit for a path or an argument, so not empty and without NUL, or an integer as a string.
  std::string scalar_string() const;
  /// One string, or lists of them at any depth.
  std::vector<std::string> flat_strings(bool allow_integers = false) const;
  /// The position of the string among `choices`.
  size_t choice(const std::vector<std::string>& choices) const;
  bool boolean() const;
  /// False if absent or null.
  bool flag() const { return !value_.is_undef() && boolean(); }
  /// A string of digits counts too, since the value may come from a command line.
  int64_t integer(int64_t least, int64_t most) const;

 private:
  struct Document {
    ConfigErrors errors;
    KeyLocations locations;
  };

  ConfigValue child(Value value, std::string label, size_t position) const;

  Value value_;
  std::string label_;
  std::string missing_from_;  ///< For an absent value, the label of its map.
  Location location_;
  std::shared_ptr<const Document> document_;
};

}  // namespace bunraku
