#include "value/key_locations.h"

namespace bunraku {

Location KeyLocations::of_key(const Value& hash, const Value& key) const {
  if (!hash.is_hash()) return {};
  for (const Hash::Entry& entry : hash.as_hash()) {
    if (entry.key == key) return of_entry(hash, &entry - hash.as_hash().begin());
  }
  return {};
}

Location KeyLocations::of_key(const Value& hash, std::string_view key) const {
  return of_key(hash, Value::string(key));
}

Location KeyLocations::of_entry(const Value& container, size_t position) const {
  const auto found = records_.find(container.identity());
  if (found == records_.end() || position >= found->second.locations.size()) return {};
  return found->second.locations[position];
}

void KeyLocations::record(const Value& container, std::vector<Location> locations) {
  records_[container.identity()] = {container, std::move(locations)};
}

}  // namespace bunraku
