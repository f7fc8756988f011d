#pragma once

#include <string>
#include <string_view>

#include "store/health/period.h"
#include "store/store.h"
#include "support/terminal.h"

// How the commands that read the store show nodes.
namespace bunraku::cli {

using health::time_ago;

/// `text` in a colour, if standard output is a terminal and colour is wanted.
std::string in_color(std::string_view text, Color color);
/// The same in the colour of a status such as "failed".
std::string in_status_color(std::string_view status, std::string_view text);

/// Explains an empty answer. A user other than root has a `vardir` of their own, and so does not see the server's
/// store.
void warn_if_no_store(const Settings& settings);

}  // namespace bunraku::cli
