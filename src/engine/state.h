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
    /// If drift is tracked: by the property's name, a digest of the value that a run last left it with.
    std::optional<Hash> enforced;
  };

  /// Nothing is known.
  State() = default;
  /// An absent file is empty. One that cannot be understood is set aside as PATH.bad, with an error in the log.
  static State load(const std::string& path);
  /// Leaves out what was last checked more than `lifetime` seconds ago, unless that is 0.
  std::string to_yaml(int64_t lifetime) const;

  /// Gives each entry its `enforced`, from what `enforced_values` gave after the last run.
  void track_drift(Value earlier) { earlier_enforced_ = std::move(earlier); }
  /// By reference. Only after `track_drift`.
  Value enforced_values() const;

  /// Made empty on first use. It does not move.
  Entry& operator[](std::string_view reference);

 private:
  Value earlier_enforced_;
  StringMap<Entry> entries_;
  std::vector<const StringMap<Entry>::value_type*> order_;
};

}  // namespace bunraku::engine
