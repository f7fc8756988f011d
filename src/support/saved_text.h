#pragma once

#include <string>
#include <string_view>

#include "support/source.h"

// Text as editors save it. What would be misread is refused with an Error that says how to save it.
namespace bunraku {

/// Drops a UTF-8 byte order mark, and refuses UTF-16. `name` is for that message.
std::string saved_text(std::string bytes, std::string_view name);
/// All of standard input, likewise.
std::string read_text_input();

/// Refuses a file whose lines all end in a carriage return alone, in which a first comment would hide the rest.
void require_line_feeds(std::string_view text, Location location);
/// `read_text_file` for a format with an entry on each line. It needs line feeds, and UTF-8 but in comments.
std::string read_file_of_lines(const std::string& path);

}  // namespace bunraku
