#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku::remote {

/// The text under a key; empty if `data` is no hash or holds no text there.
std::string text_field(const Value& data, std::string_view key);

}  // namespace bunraku::remote
