#include "cli/node_text.h"

#include <unistd.h>

#include "environment/settings.h"
#include "support/log.h"

namespace bunraku::cli {

std::string in_color(std::string_view text, Color color) {
  static const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  return on_terminal && color != Color::None ? paint(text, color) : std::string(text);
}

std::string in_status_color(std::string_view status, std::string_view text) {
  using enum Color;
  constexpr std::pair<std::string_view, Color> kColors[] = {
      {"failed", Red},       {"failure", Red},  {"silent", Magenta}, {"skipped", Magenta}, {"cached", Red},
      {"corrected", Yellow}, {"changed", Cyan}, {"pending", Yellow}, {"noop", Yellow}};
  for (const auto& [name, color] : kColors) {
    if (name == status) return in_color(text, color);
  }
  return std::string(text);
}

void warn_if_no_store(const Settings& settings) {
  if (!store_exists(settings)) log::warning(missing_store(settings.string("store")).message());
}

}  // namespace bunraku::cli
