#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku::cli {

/// Data in the format that `--render-as` names: json or yaml. Throws Error for another.
std::string render_data(const Value& data, std::string_view format);

}  // namespace bunraku::cli
