#include "console/wording.h"

#include <fmt/core.h>

#include "rollout/progress.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::console {

std::string with_commas(int64_t count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > (count < 0 ? 4U : 3U);) digits.insert(at -= 3, ",");
  return digits;
}

std::string how_many(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

std::string percentage(int64_t part, int64_t whole) {
  if (part <= 0 || whole <= 0) return "0%";
  const int64_t rounded = ((part * 100) + (whole / 2)) / whole;
  if (rounded == 0) return "<1%";
  return rounded == 100 && part < whole ? ">99%" : fmt::format("{}%", rounded);
}

std::string duration_words(double seconds) {
  constexpr double kLongest = 1e9;
  if (!(seconds >= 0 && seconds < kLongest)) return "unknown";
  return seconds < 0.9995 ? fmt::format("{:.0f} ms", seconds * 1000) : rollout::format_seconds(seconds);
}

std::string utc_words(EpochMillis time) { return format_utc(time / 1000, "%Y-%m-%d %H:%M:%S UTC"); }

std::string clipped(std::string_view text, size_t most) {
  const size_t end = utf8::offset_of(text, most);
  return std::string(text.substr(0, end)).append(end < text.size() ? "…" : "");
}

std::string value_words(const Value& value) {
  return value.is_string() || value.is_undef() ? value.string_or() : to_lossy_json(value);
}

bool has_words(std::string_view text, std::string_view search) {
  if (search.empty()) return true;
  const std::string lower = ascii_lower(text);
  return std::ranges::all_of(split(search, " "),
                             [&](std::string_view word) { return contains(lower, ascii_lower(word)); });
}

}  // namespace bunraku::console
