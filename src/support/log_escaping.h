#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

// For a command whose log quotes what other machines send.
namespace bunraku {

/// The parts of `Error::render`: the summary, the two lines of the excerpt, and each note with its indentation.
std::vector<std::string> rendered_lines(const Error& error);

namespace log {

/// From now on every entry is made `printable` before the console or any sink gets it, so it is one line without
/// control characters.
void escape_entries();

/// Logs `context` and the rendered error. Its layout is the only source of line breaks in an escaped log.
void diagnostic(const Error& error, std::string_view context = "");

}  // namespace log
}  // namespace bunraku
