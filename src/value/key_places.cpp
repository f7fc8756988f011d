#include "value/key_places.h"

namespace bunraku {

Location KeyPlaces::of_key(const Value& hash, const Value& key) const {
  if (!hash.is_hash()) return {};
  for (const Hash::Entry& entry : hash.as_hash()) {
    if (entry.key == key) return of_entry(hash, &entry - hash.as_hash().begin());
  }
  return {};
}

Location KeyPlaces::of_key(const Value& hash, std::string_view key) const { return of_key(hash, Value::string(key)); }

Location KeyPlaces::of_entry(const Value& container, size_t position) const {
  const auto found = records_.find(container.identity());
  if (found == records_.end() || position >= found->second.places.size()) return {};
  return found->second.places[position];
}

void KeyPlaces::record(const Value& container, std::vector<Location> places) {
  records_[container.identity()] = {container, std::move(places)};
}

}  // namespace bunraku
