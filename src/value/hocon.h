#pragma once

#include <cstdint>
#include <string>

#include "value/value.h"

namespace bunraku {

class KeyLocations;

/// What `include "name"` does in the outermost file. `include file("path")` always reads the path.
enum class BareInclude : uint8_t {
  Beside,  ///< Reads the file of that name from the directory of the including one.
  Skipped  ///< Only warns. Hiera gives Ruby's library a string, which has no directory.
};

/// Reads a HOCON source registered with `add_source` as a Hash, and resolves its substitutions, from the process's
/// environment as a last resort. Keys have the order that Ruby's hocon library gives them. Included files
/// that do not exist are passed over; URLs and class paths are errors.
/// `locations` may be null; it gets the top-level keys only. Throws Error at the invalid line.
Value parse_hocon_source(uint32_t file, KeyLocations* locations = nullptr, BareInclude bare = BareInclude::Beside);
/// Reads, registers and parses a file.
Value read_hocon_file(const std::string& path);

}  // namespace bunraku
