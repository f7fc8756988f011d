#include "support/invisible.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/string_map.h"
#include "support/text.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

struct InvisibleRange {
  char32_t first;
  char32_t last;
  std::string_view name;
};

constexpr std::string_view kControlCharacter = "a control character";
constexpr std::string_view kDirectionMark = "a text direction mark";
constexpr std::string_view kFormatCharacter = "an invisible formatting character";
constexpr std::string_view kUnusualSpace = "a typographic space";

constexpr char32_t kZeroWidthSpace = 0x200B;
constexpr char32_t kByteOrderMark = 0xFEFF;

constexpr InvisibleRange kInvisibleRanges[] = {
    {0x0000, 0x0000, "a NUL character"},
    {0x0001, 0x0008, kControlCharacter},
    {0x000B, 0x000B, "a vertical tab"},
    {0x000C, 0x000C, "a form feed"},
    {0x000E, 0x001F, kControlCharacter},
    {0x007F, 0x009F, kControlCharacter},
    {0x00A0, 0x00A0, "a no-break space"},
    {0x00AD, 0x00AD, "a soft hyphen"},
    {0x034F, 0x034F, kFormatCharacter},
    {0x061C, 0x061C, kDirectionMark},
    {0x115F, 0x1160, kFormatCharacter},
    {0x1680, 0x1680, kUnusualSpace},
    {0x180E, 0x180E, kFormatCharacter},
    {0x2000, 0x200A, kUnusualSpace},
    {0x200B, 0x200B, "a zero-width space"},
    {0x200C, 0x200C, "a zero-width non-joiner"},
    {0x200D, 0x200D, "a zero-width joiner"},
    {0x200E, 0x200F, kDirectionMark},
    {0x2028, 0x2028, "a line separator"},
    {0x2029, 0x2029, "a paragraph separator"},
    {0x202A, 0x202E, kDirectionMark},
    {0x202F, 0x202F, "a narrow no-break space"},
    {0x205F, 0x205F, kUnusualSpace},
    {0x2060, 0x2060, "a word joiner"},
    {0x2061, 0x2064, kFormatCharacter},
    {0x2066, 0x2069, kDirectionMark},
    {0x2800, 0x2800, "a blank Braille pattern"},
    {0x3000, 0x3000, "an ideographic space"},
    {0x3164, 0x3164, kFormatCharacter},
    {0xFEFF, 0xFEFF, "a byte order mark"},
    {0xFFA0, 0xFFA0, kFormatCharacter},
    {0xE0000, 0xE007F, kFormatCharacter},
};

/// The first invisible character of a line, or the first that is misplaced.
struct Occurrence {
  int line = 0;
  size_t column = 0;
  char32_t character = 0;
  bool misplaced = false;
};

/// In the order of their lines.
struct Occurrences {
  std::vector<Occurrence> all;
  std::vector<Occurrence> misplaced;
};

std::string describe_invisible(char32_t character) {
  return fmt::format("{} (U+{:04X})", invisible_character_name(character), static_cast<uint32_t>(character));
}

/// Prose has no-break spaces for good reason, between words or before a colon. These positions are not in prose.
bool is_misplaced(char32_t character, std::string_view before, std::string_view after) {
  before = trim(before);
  if (before.starts_with('#') || before.starts_with(';')) return false;
  if (character == kZeroWidthSpace || character == kByteOrderMark) return true;
  before = trim(without_prefix(before, "-"));
  const bool follows_syntax = !before.empty() && contains(":=,[{", before.substr(before.size() - 1));
  return !contains(before, " ") || follows_syntax || trim(after).empty();
}

std::optional<Occurrence> search_in_line(std::string_view text, int line) {
  // More than this many in one line are no accident.
  constexpr int kMostWeighed = 16;
  std::optional<Occurrence> first;
  int weighed = 0;
  for (size_t offset = 0, column = 1; offset < text.size() && weighed < kMostWeighed; ++column) {
    const size_t start = offset;
    const char32_t character = utf8::decode(text, offset);
    if (invisible_character_name(character).empty()) continue;
    ++weighed;
    const Occurrence occurrence{line, column, character,
                                is_misplaced(character, text.substr(0, start), text.substr(offset))};
    if (occurrence.misplaced) return occurrence;
    if (!first) first = occurrence;
  }
  return first;
}

Occurrences search_in_text(std::string_view text) {
  Occurrences found;
  int line = 0;
  for (const std::string_view content : split(text, "\n")) {
    const std::optional<Occurrence> occurrence = search_in_line(content, ++line);
    if (occurrence) found.all.push_back(*occurrence);
    if (occurrence && occurrence->misplaced) found.misplaced.push_back(*occurrence);
  }
  return found;
}

/// A file is searched when it is first blamed.
StringMap<std::optional<Occurrences>>& saved_files() {
  static auto* const files = new StringMap<std::optional<Occurrences>>();
  return *files;
}

Occurrences search_in_file(const std::string& path) {
  try {
    // A pipe cannot be read twice.
    return is_file(path) ? search_in_text(read_text_file(path)) : Occurrences();
  } catch (const Error&) {
    return {};  // The error that is being reported matters more.
  }
}

const Occurrences* occurrences_around(Location location) {
  if (!location.known()) return nullptr;
  if (const std::string_view text = source_text(location.file); !text.empty()) {
    static auto* const sources = new std::unordered_map<uint32_t, Occurrences>();
    const auto [entry, added] = sources->try_emplace(location.file);
    if (added) entry->second = search_in_text(text);
    return &entry->second;
  }
  const auto file = saved_files().find(location.path());
  if (file == saved_files().end()) return nullptr;
  std::optional<Occurrences>& occurrences = file->second;
  if (!occurrences) occurrences = search_in_file(file->first);
  return &*occurrences;
}

const Occurrence* occurrence_on_line(const Occurrences& occurrences, int line) {
  const auto found = std::ranges::lower_bound(occurrences.all, line, {}, &Occurrence::line);
  return found != occurrences.all.end() && found->line == line ? &*found : nullptr;
}

/// The last one above the line, or else the first below it.
const Occurrence* misplaced_near(const Occurrences& occurrences, int line) {
  if (occurrences.misplaced.empty()) return nullptr;
  const auto below = std::ranges::lower_bound(occurrences.misplaced, line, {}, &Occurrence::line);
  return below == occurrences.misplaced.begin() ? &*below : &*std::prev(below);
}

std::string blame_in_sources(std::span<const Location> locations,
                             const Occurrence* (*choose)(const Occurrences&, int)) {
  for (const Location& location : locations) {
    const Occurrences* occurrences = occurrences_around(location);
    const Occurrence* occurrence = occurrences != nullptr ? choose(*occurrences, location.line()) : nullptr;
    if (occurrence == nullptr) continue;
    const bool elsewhere = location.path() != locations.front().path() && !location.path().empty();
    return fmt::format("line {}{}{} has {} at column {}", occurrence->line, elsewhere ? " of " : "",
                       elsewhere ? location.path() : "", describe_invisible(occurrence->character), occurrence->column);
  }
  return "";
}

/// For a name or value that an error quotes, wherever it was written.
std::string blame_in_message(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = utf8::decode(text, offset);
    // Programs' output has ASCII's control characters, for colour.
    if (character < 0x80 || invisible_character_name(character).empty()) continue;
    return fmt::format("the text that this message quotes has {}", describe_invisible(character));
  }
  return "";
}

/// Some errors have no location, but name their file.
void add_named_files(std::string_view message, std::vector<Location>& locations) {
  for (const std::string_view word : split(message, " ")) {
    const std::string_view path = without_suffix(word, ":");
    if (saved_files().contains(path)) locations.push_back(location_at_line(path, 0));
  }
}

}  // namespace

std::string_view invisible_character_name(char32_t character) {
  if (character >= ' ' && character < 0x7F) return "";
  const auto* range = std::ranges::lower_bound(kInvisibleRanges, character, {}, &InvisibleRange::last);
  return range != std::end(kInvisibleRanges) && range->first <= character ? range->name : "";
}

std::string without_invisible_characters(std::string_view text) {
  std::string visible;
  for (size_t offset = 0; offset < text.size();) {
    const size_t start = offset;
    if (invisible_character_name(utf8::decode(text, offset)).empty()) visible += text.substr(start, offset - start);
  }
  return visible;
}

bool has_invisible_edge(std::string_view text) {
  const auto is_invisible_at = [&](size_t offset) {
    return !invisible_character_name(utf8::decode(text, offset)).empty();
  };
  return !unicode::is_ascii(text) && (is_invisible_at(0) || is_invisible_at(utf8::start_of(text, text.size() - 1)));
}

void warn_of_invisible_character(Location location) {
  log::warning_once(fmt::format("invisible {}:{}", location.path(), location.line()),
                    "a name or value here is not what it looks like", location);
}

void warn_of_invisible_characters(std::string_view text, std::string_view path) {
  if (unicode::is_ascii(text)) return;
  for (const Occurrence& occurrence : search_in_text(text).misplaced) {
    warn_of_invisible_character(location_at_line(path, occurrence.line));
  }
}

std::string blame_invisible_character(std::string_view text, std::span<const Location> locations, Blame reach) {
  if (contains(text, " (U+")) return "";
  std::string words = blame_in_sources(locations, occurrence_on_line);
  if (words.empty()) words = blame_in_message(text);
  if (words.empty() && reach == Blame::File) words = blame_in_sources(locations, misplaced_near);
  return words;
}

std::string blame_invisible_character(const Error& error) {
  std::string text = error.message();
  std::vector<Location> locations{error.location()};
  for (const Error::Note& note : error.notes()) {
    text += note.text;
    locations.push_back(note.location);
  }
  add_named_files(error.message(), locations);
  return blame_invisible_character(text, locations, Blame::File);
}

void note_saved_text(std::string_view path) { saved_files()[std::string(path)].reset(); }

}  // namespace bunraku
