#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "value/value.h"

namespace bunraku::preview {

/// Half of a SHA-256 digest. A sum of them stands for a set, and shows nothing of any one member.
struct Fingerprint {
  uint64_t high = 0;
  uint64_t low = 0;

  static Fingerprint of(std::string_view bytes);

  Fingerprint& operator+=(const Fingerprint& other) {
    high += other.high;
    low += other.low;
    return *this;
  }
  /// For packing.
  std::tuple<uint64_t&, uint64_t&> members() { return {high, low}; }
  std::tuple<uint64_t, uint64_t> members() const { return {high, low}; }
  bool operator==(const Fingerprint&) const = default;
};

/// Appends bytes that differ for any two values of data that code could tell apart, even by the order of their keys.
void append_exactly(std::string& out, const Value& value);

}  // namespace bunraku::preview
