#pragma once

#include <string_view>

#include "value/value.h"

namespace bunraku {

/// A String that Ruby made in its binary encoding, as decoding base 64 and `crypt` do. It is a String like any other
/// to a manifest, but goes back to Ruby in that encoding, and is a Binary in rich data.
Value byte_string(std::string_view bytes);
bool is_byte_string(const Value& value);

}  // namespace bunraku
