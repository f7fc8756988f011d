#include "value/config_value.h"

#include <algorithm>

#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku {

ConfigValue::ConfigValue(Value value, std::string label, ConfigErrors errors, Location location, KeyLocations locations)
    : value_(std::move(value)),
      label_(std::move(label)),
      location_(location),
      document_(std::make_shared<Document>(Document{errors, std::move(locations)})) {}

ConfigValue ConfigValue::child(Value value, std::string label, size_t position) const {
  ConfigValue part = *this;
  part.value_ = std::move(value);
  part.label_ = std::move(label);
  if (const Location own = document_->locations.of_entry(value_, position); own.known()) part.location_ = own;
  return part;
}

Error ConfigValue::error(std::string_view message) const {
  return Error(document_->errors.invalid, "{}", message).at(location_);
}

Error ConfigValue::must_be(std::string_view what) const {
  if (!*this) return Error(document_->errors.missing_key, "{} needs the key {}", missing_from_, label_).at(location_);
  Error mistake = error(fmt::format("{} must be {}", label_, what));
  if (YamlSymbol::from(value_) != nullptr) mistake.note("remove the colon before the value");
  return mistake;
}

const Hash& ConfigValue::map() const {
  if (!value_.is_hash()) throw must_be("a map");
  return value_.as_hash();
}

ConfigValue ConfigValue::operator[](std::string_view key) const {
  for (size_t position = value_.is_undef() ? 0 : map().size(); position-- > 0;) {
    const auto& [name, value] = map().entry(position);
    if (name == key || (YamlSymbol::from(name) != nullptr && ruby_to_s(name) == key)) {
      return child(value, fmt::format("'{}'", key), position);
    }
  }
  ConfigValue absent = child(Value(), fmt::format("'{}'", key), SIZE_MAX);
  absent.missing_from_ = label_;
  return absent;
}

std::vector<std::pair<std::string, ConfigValue>> ConfigValue::entries() const {
  std::vector<std::pair<std::string, ConfigValue>> found;
  for (const auto& [key, value] : map()) {
    const std::string name = ruby_to_s(key);
    found.emplace_back(name, child(value, fmt::format("'{}'", name), found.size()));
    if (key.is_string() || YamlSymbol::from(key) != nullptr) continue;
    throw Error(document_->errors.unknown_key, "the keys of {} must be strings", label_)
        .at(found.back().second.location_)
        .note("YAML reads numbers, and words such as on and no, as other things unless they are quoted");
  }
  return found;
}

void ConfigValue::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (contains(keys, key)) continue;
    throw Error(document_->errors.unknown_key, "{} cannot have the key '{}'", label_, key)
        .at(value.location_)
        .suggest(key, keys)
        .note("its keys are " + join(keys, ", "));
  }
}

std::vector<ConfigValue> ConfigValue::list(std::string_view label) const {
  if (!value_.is_array()) throw must_be("a list");
  std::vector<ConfigValue> found;
  for (const Value& item : value_.as_array()) found.push_back(child(item, std::string(label), found.size()));
  return found;
}

std::vector<ConfigValue> ConfigValue::items(std::string_view label) const {
  return value_.is_array() ? list(label) : std::vector{child(value_, std::string(label), SIZE_MAX)};
}

std::string ConfigValue::string() const {
  if (value_.is_boolean() || value_.is_number()) throw must_be("a string").note("put it in quotes");
  if (!value_.is_string()) throw must_be("a string");
  return std::string(value_.as_string());
}

std::string ConfigValue::nonempty_string() const {
  if (value_ == "") throw must_be("a string that is not empty");
  return string();
}

std::vector<std::string> ConfigValue::nonempty_strings() const {
  if (!value_.is_array()) return {nonempty_string()};
  std::vector<std::string> found;
  for (const Value& item : value_.as_array()) {
    if (found.emplace_back(item.string_or()).empty()) throw must_be("a list of strings that are not empty");
  }
  return found;
}

std::string ConfigValue::scalar_string() const {
  if (value_.is_integer()) return ruby_to_s(value_);
  if (value_.string_or().find('\0') != std::string::npos) throw must_be("a string without a NUL character");
  return nonempty_string();
}

std::vector<std::string> ConfigValue::flat_strings(bool allow_integers) const {
  std::vector<std::string> found;
  for (const Value& item : flatten(value_)) {
    if (!item.is_string() && !(allow_integers && item.is_integer())) throw must_be("a string or a list of strings");
    found.push_back(ruby_to_s(item));
  }
  return found;
}

size_t ConfigValue::choice(const std::vector<std::string>& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), value_.string_or());
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  throw must_be(join(std::vector(choices.begin(), choices.end() - 1), ", ") + " or " + choices.back());
}

bool ConfigValue::boolean() const {
  if (!value_.is_boolean()) throw must_be("true or false");
  return value_.as_boolean();
}

int64_t ConfigValue::integer(int64_t least, int64_t most) const {
  const auto found = value_.is_integer() ? std::optional(value_.as_integer()) : ruby_integer(value_.string_or(), 10);
  if (!found || *found < least || *found > most) throw must_be(fmt::format("a number from {} to {}", least, most));
  return *found;
}

}  // namespace bunraku
