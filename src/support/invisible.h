#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/error.h"

// Text that is pasted from a web page or a chat brings characters that no editor shows, and an error about them reads
// as nonsense. Every Error and every warning with a location passes through here, so no parser need know of them.
namespace bunraku {

/// Such as "a no-break space". Empty for a character that can be seen, and for a space, a tab or a line end.
std::string_view invisible_character_name(char32_t character);

std::string without_invisible_characters(std::string_view text);

/// Whether a name or value starts or ends with one, which is all but never meant.
bool has_invisible_edge(std::string_view text);
/// For such a name or value, which is valid, but causes an error somewhere else or none at all.
void warn_of_invisible_character(Location location);
/// Does that for a file with `name = value` or the like on each line, which `saved_text` has read.
void warn_of_invisible_characters(std::string_view text, std::string_view path);

enum class Blame : bool {
  Line,  ///< Only a character on the location's own line.
  File,  ///< Also one that is where indentation, a key or a line's end should be: parsers stumble some lines later.
};

/// Words that name the likeliest such character, such as "line 3 has a no-break space (U+00A0) at column 1"; or
/// nothing, also if `text` has such words already. They quote no part of the text or the file, which may be secret.
std::string blame_invisible_character(std::string_view text, std::span<const Location> locations, Blame reach);

/// The same for all that an error says, and every location that it has.
std::string blame_invisible_character(const Error& error);

/// Lets a `location_at_line` in this file be blamed, which reads it again. No other path is ever opened: a catalog's
/// locations are those of another machine.
void note_saved_text(std::string_view path);

}  // namespace bunraku
