#pragma once

#include <optional>
#include <string>

#include "value/value.h"

namespace bunraku::types {

struct PrintOptions {
  /// Whether aliases and Object types show their definitions.
  bool expand = false;
  /// If given, hashes and long arrays take a line for each entry, starting at this depth.
  std::optional<int> depth = {};
};

/// A type as it is written, or a value as it appears among a type's parameters or an object's attributes.
std::string print(const Value& value, const PrintOptions& options);

}  // namespace bunraku::types
