#pragma once

#include <cstdint>
#include <string>

#include "value/value.h"

namespace bunraku {

class KeyLocations;

/// Reads a HOCON source registered with `add_source` as a Hash, and resolves its substitutions, from the process's
/// environment as a last resort. Keys have the order that Ruby's hocon library gives them. `include` is an error.
/// `locations` may be null; it gets the top-level keys only. Throws Error at the invalid line.
Value parse_hocon_source(uint32_t file, KeyLocations* locations = nullptr);
/// Reads, registers and parses a file.
Value read_hocon_file(const std::string& path);

}  // namespace bunraku
