#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "value/key_places.h"

namespace bunraku::hiera {

/// A hash in a hiera.yaml. Its getters throw Error, at the entry's line, for a value of the wrong shape.
class ConfigSection {
 public:
  using Names = std::span<const std::string_view>;

  /// `places` must outlive it. Throws unless `value` is a hash; `label` says what it is, as in "a level".
  ConfigSection(Value value, const KeyPlaces& places, Location place, std::string_view label);

  Location place() const { return place_; }
  Location place_of(std::string_view key) const;
  /// Those of the items of a list, or that of a single value.
  std::vector<Location> places_in(std::string_view key) const;
  bool has(std::string_view key) const { return entries_.contains(key); }
  /// Undef if absent.
  Value get(std::string_view key) const { return entries_.get(key); }
  /// Whether the entry is there and neither null nor false: some entries take their default otherwise.
  bool gives(std::string_view key) const { return get(key).truthy(); }

  void allow_only(const std::vector<std::string>& keys) const;
  /// Which of `keys` is there, or an empty name. Throws if several are.
  std::string_view one_of(Names keys) const;

  /// A string that is not empty.
  std::string text(std::string_view key) const;
  std::string text_or(std::string_view key, std::string_view fallback) const;
  /// An array of such strings.
  std::vector<std::string> texts(std::string_view key) const;
  /// Either of those.
  std::vector<std::string> text_or_texts(std::string_view key) const;
  ConfigSection section(std::string_view key) const;
  std::vector<ConfigSection> levels(std::string_view key) const;
  /// The whole, with string keys at every depth.
  Value to_value() const;

  /// "'KEY' must be EXPECTED", at the entry.
  Error must_be(std::string_view key, std::string_view expected) const;

 private:
  Value parsed_;
  Hash entries_;  ///< The same, with symbol keys as strings.
  const KeyPlaces* places_;
  Location place_;
  std::string label_;
};

}  // namespace bunraku::hiera
