#include "preview/health/causes.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::health {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kFileMark = "(file: ";
constexpr std::string_view kNoCatalog = "Could not retrieve catalog from remote server: ";

constexpr std::string_view kConsequences[] = {
    "Could not retrieve catalog; skipping run",
    "Not using cached catalog because",
    "Failed to apply catalog: One or more resource dependency cycles detected",
};

/// What a server puts before the error of a compile, in this order.
constexpr std::string_view kServerWrappings[] = {"Server Error: ", "Evaluation Error: "};

/// A number after one of these, or before one of the units, is a circumstance.
constexpr std::string_view kNumberedWords[] = {"pid", "process", "line", "column", "jan", "feb", "mar", "apr",
                                               "may", "jun",     "jul",  "aug",    "sep", "oct", "nov", "dec"};
constexpr std::string_view kUnitWords[] = {"ms", "s", "sec", "seconds", "min", "minutes", "kb", "mb", "gb", "bytes"};
constexpr std::string_view kCalendarWords[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar",
                                               "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

preview::FileLine file_line_of(std::string_view file, int64_t line) {
  return {std::string(within_environment(file)), static_cast<uint32_t>(std::clamp<int64_t>(line, 0, UINT32_MAX))};
}

/// The same for each "(file: PATH".
std::string with_short_paths(std::string_view text) {
  std::string shortened;
  for (size_t at = text.find(kFileMark); at != kNowhere; at = text.find(kFileMark)) {
    shortened += text.substr(0, at + kFileMark.size());
    text.remove_prefix(at + kFileMark.size());
    const std::string_view path = text.substr(0, text.find_first_of(",("));
    text.remove_prefix(path.size() - within_environment(path).size());
  }
  return shortened.append(text);
}

/// Moves "(file: PATH, line: N, column: N)" out of the message. The error's own is the last on the first line that has
/// any: an earlier one is another place that it mentions, and later lines are notes.
void take_location(Cause& cause) {
  constexpr std::string_view kLine = ", line: ";
  const std::string whole = with_short_paths(cause.message);
  const size_t first = whole.find(kFileMark);
  if (first == kNowhere) return;
  const std::string_view text = std::string_view(whole).substr(0, whole.find('\n', first));
  const size_t start = text.rfind(kFileMark);
  const size_t line = text.find(kLine, start);
  const size_t end = text.find(')', line == kNowhere ? start : line);
  if (end == kNowhere) return;
  const size_t path = start + kFileMark.size();
  cause.location = file_line_of(text.substr(path, std::min(line, end) - path),
                                line == kNowhere ? 0 : leading_integer(text.substr(line + kLine.size())).value_or(0));
  cause.message = fmt::format("{}{}", trim(text.substr(0, start)), text.substr(end + 1));
  cause.notes = whole.substr(text.size());
}

std::string_view without_node_at_end(std::string_view message) {
  constexpr std::string_view kOnNode = " on node ";
  const size_t at = message.rfind(kOnNode);
  return at == kNowhere || contains(message.substr(at + kOnNode.size()), ' ') ? message : message.substr(0, at);
}

/// The server's own words, if it was reached and could not compile.
std::optional<std::string_view> error_of_compile(std::string_view message) {
  constexpr std::string_view kFromServer = "Error 500 on SERVER: ";
  if (!message.starts_with(kNoCatalog)) return std::nullopt;
  message.remove_prefix(kNoCatalog.size());
  if (!message.starts_with(kFromServer)) return std::nullopt;
  message.remove_prefix(kFromServer.size());
  for (const std::string_view wrapping : kServerWrappings) message = without_prefix(message, wrapping);
  return without_node_at_end(trim(message));
}

/// "Exec[a]" for a source such as "/Stage[main]/Web/Exec[a]/returns".
std::string resource_in_source(std::string_view source) {
  const size_t end = source.rfind(']');
  if (!source.starts_with('/') || end == kNowhere) return "";
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < end; ++i) {
    depth += source[i] == '[' ? 1 : source[i] == ']' ? -1 : 0;
    if (source[i] == '/' && depth == 0) start = i + 1;
  }
  return std::string(source.substr(start, end + 1 - start));
}

bool is_letter_or_digit(char c) { return is_alpha(c) || is_digit(c); }

/// The end of the word that starts at `start`. An address, a host with its port, a time or a version is one word.
size_t end_of_compound(std::string_view text, size_t start) {
  size_t end = start;
  for (size_t at = start; at < text.size(); ++at) {
    if (is_letter_or_digit(text[at])) {
      end = at + 1;
    } else if (!contains(std::string_view("-_.:+"), text[at])) {
      break;
    }
  }
  return end;
}

/// Whether letters and digits look like a process id, a date, a digest or what `mktemp` makes.
bool looks_generated(std::string_view part) {
  const auto digits = static_cast<size_t>(std::ranges::count_if(part, is_digit));
  if (digits == 0) return false;
  const bool mixed_case = std::ranges::any_of(part, is_upper) && std::ranges::any_of(part, is_lower);
  const bool counts_at_end = std::ranges::all_of(part.substr(part.size() - digits), is_digit);
  return digits >= 4 || (part.size() >= 7 && consists_of(part, is_hex_digit)) ||
         (part.size() >= 6 && mixed_case && !counts_at_end);
}

/// An IPv4 address, or else one of IPv6, a MAC address or a time of day.
bool is_address_or_time(std::string_view word) {
  const auto colons = std::ranges::count(word, ':');
  if (colons >= 2) return consists_of(word, [](char c) { return is_hex_digit(c) || c == ':' || c == '.'; });
  word = word.substr(0, word.find(':'));
  return std::ranges::count(word, '.') == 3 && consists_of(word, [](char c) { return is_digit(c) || c == '.'; });
}

bool is_circumstance(std::string_view word, std::string_view before, std::string_view after) {
  if (std::ranges::none_of(word, is_digit)) return contains(kCalendarWords, word);
  if (is_address_or_time(word)) return true;
  const size_t number_end = std::min(word.find_first_not_of("0123456789."), word.size());
  if (number_end == word.size() && contains(kNumberedWords, ascii_lower(before))) return true;
  if (number_end > 0 && contains(kUnitWords, ascii_lower(number_end < word.size() ? word.substr(number_end) : after)))
    return true;
  // A port says which service it is.
  if (const size_t colon = word.find(':');
      colon == word.rfind(':') && is_numeral(word.substr(colon + 1)) && colon != kNowhere)
    word = word.substr(0, colon);
  for (auto start = word.begin(); start != word.end(); start = std::find_if(start, word.end(), is_letter_or_digit)) {
    const auto end = std::find_if_not(start, word.end(), is_letter_or_digit);
    if (looks_generated({std::exchange(start, end), end})) return true;
  }
  return false;
}

/// Whether what follows `text` is a temporary name, an environment's name, or the process id in "sshd[12]".
bool leads_to_circumstance(std::string_view text, std::string_view word) {
  return text.ends_with("/tmp/") || text.ends_with("/environments/") || word.starts_with("tmp.") ||
         (is_numeral(word) && text.size() > 1 && text.ends_with('[') && is_lower(text[text.size() - 2]));
}

}  // namespace

std::string reference_in(const Incident& event) { return fmt::format("{}[{}]", event.type, event.title); }

std::string_view within_environment(std::string_view path) {
  constexpr std::string_view kDirectory = "/environments/";
  const size_t start = path.find(kDirectory);
  const size_t end = start == kNowhere ? kNowhere : path.find('/', start + kDirectory.size());
  return end == kNowhere ? path : path.substr(end + 1);
}

Cause cause_in_event(const Incident& event, Finding::Kind kind) {
  // An agent adds this when the same resource fails for the second time.
  const std::string_view mark = kind == Finding::Kind::Resource ? " (corrective)" : "";
  return {kind,
          reference_in(event),
          std::string(event.property),
          std::string(event.containing_class),
          std::string(without_suffix(trim(event.message), mark)),
          file_line_of(event.file, event.line)};
}

bool is_consequence(const Incident& event) { return event.message == "resource is part of a dependency cycle"; }

Cause cause_in_error(const Incident& line) {
  const std::optional<std::string_view> compile = error_of_compile(line.message);
  Cause cause{.resource = resource_in_source(line.title), .message = std::string(compile.value_or(trim(line.message)))};
  const bool own = line.title == "Puppet" || line.title.empty();
  // `apply` keeps a failed compile's error as it is. What goes wrong later is introduced as such.
  const bool while_applying = line.message.starts_with("Failed to apply catalog") || line.message.starts_with("Found ");
  if (!line.message.starts_with("Found ")) take_location(cause);
  const bool has_place = !cause.location.file.empty() || contains(cause.message, "(line: ");
  if (compile || (own && !while_applying && has_place)) cause.kind = Finding::Kind::Compile;
  if (cause.location.file.empty()) cause.location = file_line_of(line.file, line.line);
  if (!own && cause.resource.empty()) cause.message = fmt::format("{}: {}", line.title, cause.message);
  cause.message = std::string(trim(cause.message));
  return cause;
}

ErrorRank rank_of_error(std::string_view message) {
  if (message.starts_with(kNoCatalog)) return ErrorRank::NoCatalog;
  const bool follows =
      std::ranges::any_of(kConsequences, [&](std::string_view one) { return message.starts_with(one); });
  return follows ? ErrorRank::Consequence : ErrorRank::Ordinary;
}

std::string without_circumstances(std::string_view message) {
  constexpr size_t kMostBytes = 2000;
  message = message.substr(0, kMostBytes);
  std::string masked;
  masked.reserve(message.size());
  std::string_view before;
  for (size_t at = 0; at < message.size();) {
    if (!is_letter_or_digit(message[at])) {
      // A date pads its day with a space.
      if (message[at] != ' ' || !masked.ends_with(' ')) masked.push_back(message[at]);
      ++at;
      continue;
    }
    const size_t end = end_of_compound(message, at);
    const std::string_view word = message.substr(at, end - at);
    const size_t next = std::min(end + 1, message.size());
    const std::string_view after = is_digit(word[0]) ? message.substr(next, end_of_compound(message, next) - next) : "";
    // To `sort_variants` a digit means a value.
    masked += leads_to_circumstance(message.substr(0, at), word) || is_circumstance(word, before, after) ? "0" : word;
    before = word;
    at = end;
  }
  return masked;
}

}  // namespace bunraku::health
