#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/source.h"
#include "value/value.h"

namespace bunraku {

/// Where the keys of a parsed document stand in its file. Containers are known by identity, so ask about those that
/// the parser returned, not about copies of them.
class KeyLocations {
 public:
  /// Each of these gives an unknown location for what was not recorded.
  Location of_key(const Value& hash, const Value& key) const;
  Location of_key(const Value& hash, std::string_view key) const;
  /// Of an array's element, or a hash's key, by position.
  Location of_entry(const Value& container, size_t position) const;

  /// For parsers: one location for each entry of `container`, in its order.
  void record(const Value& container, std::vector<Location> locations);

 private:
  struct Record {
    Value container;  ///< Held so that no other container takes its identity.
    std::vector<Location> locations;
  };
  std::unordered_map<const Cell*, Record> records_;
};

}  // namespace bunraku
