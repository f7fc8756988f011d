#include "cli/node_text.h"

#include <unistd.h>

#include "environment/settings.h"
#include "support/log.h"
#include "support/terminal.h"
#include "support/text.h"

namespace bunraku::cli {

std::string time_ago(EpochMillis then, EpochMillis now) {
  if (then == 0) return "never";
  constexpr std::pair<int64_t, std::string_view> kUnits[] = {
      {86'400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
  for (const auto& [seconds, unit] : kUnits) {
    const int64_t count = (now - then) / 1000 / seconds;
    if (count > 0) return counted(count, unit) + " ago";
  }
  return "just now";
}

std::string in_status_color(std::string_view status, std::string_view text) {
  static const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  using enum Color;
  constexpr std::pair<std::string_view, Color> kColors[] = {
      {"failed", Red},   {"failure", Red},    {"silent", Magenta}, {"skipped", Magenta},
      {"changed", Cyan}, {"pending", Yellow}, {"noop", Yellow}};
  for (const auto& [name, color] : kColors) {
    if (name == status && on_terminal) return paint(text, color);
  }
  return std::string(text);
}

void warn_if_no_store(const Settings& settings) {
  if (!store_exists(settings)) log::warning(missing_store(settings.string("store")).message());
}

}  // namespace bunraku::cli
