#include "support/saved_text.h"

#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/invisible.h"
#include "support/text.h"

namespace bunraku {

std::string saved_text(std::string bytes, std::string_view name) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw Error("file-is-utf16", "this file is saved as UTF-16; save it as UTF-8").at(location_at_line(name, 1));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  note_saved_text(name);
  return bytes;
}

std::string read_text_input() { return saved_text(read_all(STDIN_FILENO, "standard input"), "standard input"); }

void require_line_feeds(std::string_view text, Location location) {
  if (contains(trim(text), "\n") || !contains(trim(text), "\r")) return;
  throw Error("file-line-ends", "lines here end with a carriage return alone; save the file with LF or CRLF")
      .at(location);
}

std::string read_file_of_lines(const std::string& path) {
  std::string text = read_text_file(path);
  require_line_feeds(text, location_at_line(path, 1));
  int number = 0;
  for (const std::string_view line : split(text, "\n")) {
    ++number;
    if (trim(line).starts_with(';') || !utf8::find_invalid(line.substr(0, line.find('#')))) continue;
    throw Error("file-encoding", "this line is not UTF-8; save the file as UTF-8").at(location_at_line(path, number));
  }
  warn_of_invisible_characters(text, path);
  return text;
}

}  // namespace bunraku
