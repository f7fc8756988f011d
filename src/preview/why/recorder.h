#pragma once

#include <deque>
#include <unordered_map>

#include "compiler/provenance.h"
#include "hiera/explanation.h"

namespace bunraku::preview {

/// All that one compile tells of where things come from.
struct Recorder final : Provenance {
  struct History {
    std::vector<std::pair<AttributeValue, AttributeOrigin>> assignments;
    std::vector<std::pair<const Declaration*, Location>> inclusions;
    std::optional<Location> realized;
  };
  struct Lookup {
    Location location;  ///< Unknown for a class's parameter.
    std::optional<Value> found;
    hiera::Explanation explanation;
  };

  void attribute_set(const Declaration& resource, const AttributeValue& attribute, AttributeOrigin origin) override {
    // An arrow adds to an array in place, and the record is of what was written.
    histories[&resource].assignments.emplace_back(attribute, origin).first.value = attribute.value.fresh_copy();
  }
  void class_included(const Declaration& included, const Declaration& by, Location location) override {
    histories[&included].inclusions.emplace_back(&by, location);
  }
  void realized(const Declaration& resource, Location location) override { histories[&resource].realized = location; }
  void secret_opened(const Value& contents) override { opened_secrets.push_back(contents); }

  hiera::Explanation* lookup_begins(std::string_view key, Location location) override {
    keys.emplace_back(key);
    Lookup& lookup = lookups[keys.back()].emplace_back();
    lookup.location = location;
    by_explanation[&lookup.explanation] = &lookup;
    return &lookup.explanation;
  }
  void lookup_ends(hiera::Explanation& explanation, const std::optional<Value>& found) override {
    by_explanation.at(&explanation)->found = found;
  }

  std::unordered_map<const Declaration*, History> histories;
  std::vector<std::string> keys;  ///< In the order in which they were asked for.
  StringMap<std::deque<Lookup>> lookups;
  std::unordered_map<const hiera::Explanation*, Lookup*> by_explanation;
  Array opened_secrets;
};

}  // namespace bunraku::preview
