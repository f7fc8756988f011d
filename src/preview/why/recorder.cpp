#include "preview/why/recorder.h"

#include <algorithm>

namespace bunraku::preview {

std::vector<const Recorder::Lookup*> Recorder::lookups_of(std::string_view key) const {
  std::vector<const Lookup*> found;
  for (const Lookup& lookup : lookups_) {
    if (lookup.key == key) found.push_back(&lookup);
  }
  return found;
}

std::vector<std::string> Recorder::keys() const {
  std::vector<std::string> keys;
  keys.reserve(lookups_.size());
  for (const Lookup& lookup : lookups_) keys.push_back(lookup.key);
  return keys;
}

void Recorder::attribute_set(const Declaration& resource, const AttributeValue& attribute, AttributeOrigin origin) {
  // An arrow adds to an array in place, and the record is of what was written.
  histories_[&resource].assignments.emplace_back(Assignment{attribute, origin}).attribute.value =
      attribute.value.fresh_copy();
}

void Recorder::class_included(const Declaration& included, const Declaration& by, Location location) {
  histories_[&included].inclusions.push_back({&by, location});
}

void Recorder::realized(const Declaration& resource, Location location) { histories_[&resource].realized = location; }

hiera::Explanation* Recorder::lookup_begins(std::string_view key, Location location) {
  Lookup& lookup = lookups_.emplace_back();
  lookup.key = key;
  lookup.location = location;
  return &lookup.explanation;
}

void Recorder::lookup_ends(hiera::Explanation& explanation, const std::optional<Value>& found) {
  const auto is_its = [&](const Lookup& lookup) { return &lookup.explanation == &explanation; };
  std::find_if(lookups_.rbegin(), lookups_.rend(), is_its)->found = found;
}

}  // namespace bunraku::preview
