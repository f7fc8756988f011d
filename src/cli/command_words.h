#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

// What help, the man pages and the completion scripts all read from a Command.
namespace bunraku::cli {

/// Its own flags, then the common ones that those do not hide. A common flag loses a letter that one of its own has.
std::vector<Flag> all_flags(const Command& command);

/// "-e, --execute CODE", or the same without the letter.
std::string flag_synopsis(const Flag& flag);

/// The fixed words of its usage lines, such as `print` and `set` for `config`.
std::vector<std::string> action_words(const Command& command);

}  // namespace bunraku::cli
