#include "support/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "support/string_map.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct Source {
  std::string path;
  std::string text;
  Quoting quoting = Quoting::Allowed;
  bool offsets_are_lines = false;
  std::vector<uint32_t> line_starts;
};

/// The first entry stands for the unknown location.
std::deque<Source>& all_sources() {
  static auto* const sources = new std::deque<Source>(1);
  return *sources;
}

std::vector<uint32_t>& released_sources() {
  static auto* const ids = new std::vector<uint32_t>();
  return *ids;
}

Source& source_of(uint32_t file) { return all_sources().at(file); }

const std::vector<uint32_t>& line_starts(Source& source) {
  if (source.line_starts.empty()) {
    source.line_starts.push_back(0);
    for (size_t at = 0; (at = source.text.find('\n', at)) != std::string::npos;) source.line_starts.push_back(++at);
  }
  return source.line_starts;
}

/// Stars out in `shown` what `line` has inside quotes after `first`, if `start` is outside any.
void mask_quoted(std::string_view line, size_t start, size_t first, std::string& shown) {
  char quote = 0;
  bool escaped = false;
  for (size_t at = start; at < line.size(); ++at) {
    if (quote == 0) {
      if (line[at] == '\'' || line[at] == '"') quote = line[at];
    } else if (line[at] == quote && !escaped) {
      quote = 0;
    } else {
      escaped = line[at] == '\\' && !escaped;
      if (at > first) shown[at] = '*';
    }
  }
}

/// Stars out what follows `Sensitive` inside quotes, so that an error beside a literal secret does not print it.
void mask_secrets(std::string& line) {
  const std::string original = line;
  const size_t first = line.find("Sensitive");
  // The word may itself be in a string, or the line may start in one.
  for (const size_t start : {size_t{0}, first}) mask_quoted(original, start, first, line);
}

}  // namespace

uint32_t add_source(std::string path, std::string text, Quoting quoting) {
  uint32_t file = all_sources().size();
  if (released_sources().empty()) {
    all_sources().emplace_back();
  } else {
    file = released_sources().back();
    released_sources().pop_back();
  }
  source_of(file) = {.path = std::move(path), .text = std::move(text), .quoting = quoting};
  return file;
}

void release_source(uint32_t file) {
  // Assigning would keep the string's buffer.
  const Source freed = std::exchange(source_of(file), {});
  released_sources().push_back(file);
}

std::string_view source_text(uint32_t file) { return source_of(file).text; }

Location location_at_line(std::string_view path, int line) {
  static auto* const files = new StringMap<uint32_t>();
  auto found = files->find(path);
  if (found == files->end()) {
    found = files->emplace(path, add_source(std::string(path), "", Quoting::Secret)).first;
    source_of(found->second).offsets_are_lines = true;
  }
  return {found->second, static_cast<uint32_t>(line)};
}

std::string_view Location::path() const { return source_of(file).path; }

int Location::line() const {
  if (!known()) return 0;
  Source& source = source_of(file);
  if (source.offsets_are_lines) return static_cast<int>(offset);
  const auto& starts = line_starts(source);
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), offset) - starts.begin());
}

int Location::column() const {
  Source& source = source_of(file);
  if (!known() || source.offsets_are_lines) return 0;
  const uint32_t start = line_starts(source)[line() - 1];
  return static_cast<int>(utf8::count(std::string_view(source.text).substr(start, offset - start))) + 1;
}

std::string Location::describe() const {
  std::vector<std::string> parts;
  if (!path().empty()) parts.push_back(fmt::format("file: {}", path()));
  if (line() > 0) parts.push_back(fmt::format("line: {}", line()));
  if (column() > 0) parts.push_back(fmt::format("column: {}", column()));
  return parts.empty() ? "" : fmt::format("({})", join(parts, ", "));
}

std::string Location::excerpt() const {
  Source& source = source_of(file);
  if (!known() || source.quoting == Quoting::Secret) return "";
  const size_t start = line_starts(source)[line() - 1];
  std::string text = source.text.substr(start, source.text.find_first_of("\r\n", start) - start);
  mask_secrets(text);
  std::replace(text.begin(), text.end(), '\t', ' ');

  constexpr size_t kReach = 100;  // Bytes shown on each side of the caret.
  const size_t caret = std::min<size_t>(offset - start, text.size());
  const size_t first = utf8::start_of(text, caret > kReach ? caret - kReach : 0);
  const size_t last = utf8::start_of(text, std::min(text.size(), caret + kReach));
  const std::string_view shown = std::string_view(text).substr(first, last - first);
  return fmt::format("{:>5} | {}\n      | {}^", line(), shown,
                     std::string(utf8::count(shown.substr(0, caret - first)), ' '));
}

}  // namespace bunraku
