#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rollout/plan.h"
#include "support/error.h"
#include "value/key_places.h"

namespace bunraku::rollout {

/// A value in a plan, with its key and its place. Each reader throws Error at that place if the value is of another
/// kind, and none shows the value, which may be a password.
class Field {
 public:
  /// `label` names it in messages: "'batch'", "a stage". `places` must outlive it.
  Field(Value value, std::string label, Location place, const KeyPlaces& places)
      : value_(std::move(value)), label_(std::move(label)), place_(place), places_(&places) {}

  const Value& value() const { return value_; }
  Location place() const { return place_; }
  /// "LABEL must be WHAT".
  Error must_be(std::string_view what) const;

  struct Entry;
  /// Of a map whose keys are text.
  std::vector<Entry> entries() const;
  /// Refuses anything but a map with some of these keys.
  void allow_only(const std::vector<std::string>& keys) const;
  std::optional<Field> find(std::string_view key) const;
  Field require(std::string_view key) const;
  /// The items of a list, or else the value alone.
  std::vector<Field> items(std::string_view label) const;

  /// Text that is not empty, or a whole number as text.
  std::string text() const;
  bool flag() const;
  int64_t number(int64_t least, int64_t most) const;
  double seconds() const;
  CountOrPercent share(size_t least) const;
  /// The position of the text among `choices`.
  size_t choice(const std::vector<std::string>& choices) const;
  std::string node_name() const;

 private:
  Value value_;
  std::string label_;
  Location place_;
  const KeyPlaces* places_;
};

struct Field::Entry {
  std::string key;
  Field field;
};

Check read_check(const Field& field);

}  // namespace bunraku::rollout
