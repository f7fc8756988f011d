#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/string_map.h"
#include "value/value.h"

namespace bunraku::engine {

/// What earlier runs saw of each resource, for schedules and audits: Puppet's state.yaml.
class State {
 public:
  struct Entry {
    std::optional<timespec> checked;
    std::optional<timespec> synced;
    Hash audited;  ///< By the property's name.
  };

  /// Nothing is known.
  State() = default;
  /// An absent file is empty. One that cannot be understood is set aside as PATH.bad, with an error in the log.
  static State load(const std::string& path);
  /// Leaves out what was last checked more than `lifetime` seconds ago, unless that is 0.
  std::string to_yaml(int64_t lifetime) const;

  /// Made empty on first use. It does not move.
  Entry& operator[](std::string_view reference);

 private:
  StringMap<Entry> entries_;
  std::vector<const StringMap<Entry>::value_type*> order_;
};

}  // namespace bunraku::engine
