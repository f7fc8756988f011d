#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/file_trace.h"
#include "value/key_locations.h"
#include "value/value.h"

namespace bunraku::hiera {

enum class Format : uint8_t { Yaml, Json, Hocon, Csv };

/// The format that a built-in `data_hash` function reads, if `function` names one.
std::optional<Format> format_read_by(std::string_view function);

/// A parsed data file. Immutable.
class DataFile : public Cell {
 public:
  /// Throws Error at the line of the mistake.
  DataFile(const std::string& path, Format format);

  Format format() const { return format_; }
  /// Frozen. Normally a Hash.
  const Value& contents() const { return contents_; }
  bool has_ciphertext() const { return has_ciphertext_; }
  /// False if a file that this one includes has changed.
  bool is_current() const { return !included_.find_change(); }
  Location start() const { return {.file = source_}; }
  /// The first call parses the file again, so that lookups that need no locations pay for none.
  Location location_of(std::string_view key) const;

 private:
  Value parse(KeyLocations* locations) const;

  uint32_t source_;
  Format format_;
  mutable FileTrace included_;
  Value contents_;
  bool has_ciphertext_;
  mutable KeyLocations locations_;
  mutable std::optional<Value> located_;
};

/// Turns YAML's `:name` keys into strings, at every depth.
Value with_string_keys(const Value& value);

/// Reads a registered CSV source as a Hash. The first row for a key counts: one more cell gives a string, several an
/// array, and none no entry. `locations` may be null.
Value parse_extlookup_csv(uint32_t source, KeyLocations* locations);

}  // namespace bunraku::hiera
