#include "support/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "support/log.h"
#include "support/process.h"

namespace bunraku {

std::string paint(std::string_view text, Color color) {
  constexpr std::array kCodes{"", "1", "2", "31", "32", "33", "35", "36", "1;31", "1;33"};
  if (color == Color::None || !log::options().color) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<size_t>(color)), text);
}

bool color_by_default() {
  return environment_variable("NO_COLOR").value_or("").empty() && environment_variable("TERM") != "dumb" &&
         isatty(STDERR_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
}

bool can_redraw(int fd) { return isatty(fd) != 0 && environment_variable("TERM").value_or("dumb") != "dumb"; }

std::string unwrapped(std::string_view lines) { return fmt::format("\033[?7l{}\033[?7h", lines); }

}  // namespace bunraku
