#include "hiera/config_section.h"

#include <algorithm>

#include "hiera/data_file.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::hiera {
namespace {

bool is_filled_string(const Value& value) { return value.is_string() && !value.as_string().empty(); }

}  // namespace

ConfigSection::ConfigSection(Value value, const KeyPlaces& places, Location place, std::string_view label)
    : parsed_(std::move(value)), places_(&places), place_(place), label_(label) {
  if (!parsed_.is_hash()) {
    throw Error("hiera-config-shape", "{} must be a hash, not {}", label, a_type_label(parsed_)).at(place);
  }
  for (const auto& [key, entry] : parsed_.as_hash()) entries_.set(ruby_to_s(key), entry);
}

Location ConfigSection::place_of(std::string_view key) const {
  const Location place = place_of_key(*places_, parsed_, key);
  return place.known() ? place : place_;
}

std::vector<Location> ConfigSection::places_in(std::string_view key) const {
  const Value items = get(key);
  if (!items.is_array()) return {place_of(key)};
  std::vector<Location> places;
  while (places.size() < items.as_array().size()) places.push_back(places_->of_entry(items, places.size()));
  return places;
}

void ConfigSection::allow_only(const std::vector<std::string>& keys) const {
  for (const Hash::Entry& entry : entries_) {
    const std::string_view key = entry.key.as_string();
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      throw Error("hiera-config-unknown-key", "{} cannot have the key '{}'", label_, key)
          .at(place_of(key))
          .suggest(key, keys);
    }
  }
}

std::string_view ConfigSection::one_of(Names keys) const {
  std::string_view found;
  for (const std::string_view key : keys) {
    if (!has(key)) continue;
    if (!found.empty()) {
      const std::string name = has("name") ? fmt::format("the level '{}'", text("name")) : label_;
      throw Error("hiera-config-conflict", "{} has both '{}' and '{}'; keep one", name, found, key).at(place_of(key));
    }
    found = key;
  }
  return found;
}

std::string ConfigSection::text(std::string_view key) const {
  if (!has(key)) throw Error("hiera-config-missing-key", "{} needs the key '{}'", label_, key).at(place_);
  if (!is_filled_string(get(key))) throw must_be(key, "a string that is not empty");
  return std::string(get(key).as_string());
}

std::string ConfigSection::text_or(std::string_view key, std::string_view fallback) const {
  return has(key) ? text(key) : std::string(fallback);
}

std::vector<std::string> ConfigSection::texts(std::string_view key) const {
  const Value items = get(key);
  if (!items.is_array() || !std::all_of(items.as_array().begin(), items.as_array().end(), is_filled_string)) {
    throw must_be(key, "a list of strings that are not empty");
  }
  std::vector<std::string> result;
  for (const Value& item : items.as_array()) result.emplace_back(item.as_string());
  return result;
}

std::vector<std::string> ConfigSection::text_or_texts(std::string_view key) const {
  return get(key).is_array() ? texts(key) : std::vector<std::string>{text(key)};
}

ConfigSection ConfigSection::section(std::string_view key) const {
  return {get(key), *places_, place_of(key), fmt::format("'{}'", key)};
}

std::vector<ConfigSection> ConfigSection::levels(std::string_view key) const {
  const Value items = get(key);
  if (!items.is_array()) throw must_be(key, "a list of levels");
  std::vector<ConfigSection> result;
  for (const Value& item : items.as_array()) {
    result.emplace_back(item, *places_, places_->of_entry(items, result.size()), "a level");
  }
  return result;
}

Value ConfigSection::to_value() const {
  Value value = with_string_keys(parsed_);
  value.freeze();
  return value;
}

Error ConfigSection::must_be(std::string_view key, std::string_view expected) const {
  Error error = Error("hiera-config-shape", "'{}' must be {}", key, expected).at(place_of(key));
  if (YamlSymbol::from(get(key)) != nullptr) error.note("remove the colon before the value");
  return error;
}

}  // namespace bunraku::hiera
