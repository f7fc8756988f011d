#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bunraku {

enum class Color : uint8_t { None, Bold, Faint, Red, Green, Yellow, Magenta, Cyan, BoldRed, BoldYellow };

/// `text` in `color` if `log::options().color` is set, and otherwise as it is.
std::string paint(std::string_view text, Color color);
/// Whether to use colour when no setting or flag decides: only on a terminal, and unless NO_COLOR forbids it.
bool color_by_default();

/// Whether `fd` is a terminal on which lines can be erased and drawn again.
bool can_redraw(int fd);
/// `lines` with wrapping turned off around them, so that each takes one row and can be erased.
std::string unwrapped(std::string_view lines);
/// These erase from the cursor on.
constexpr const char* kEraseLine = "\033[K";
constexpr const char* kEraseBelow = "\033[J";

}  // namespace bunraku
