#include <algorithm>

#include "cli/arguments.h"
#include "cli/help.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

bool is_action_word(std::string_view word) {
  return !word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
}

std::string_view without_brackets(std::string_view word) {
  if (word.starts_with('[') && word.ends_with(']')) return word.substr(1, word.size() - 2);
  return word;
}

}  // namespace

std::vector<Flag> all_flags(const Command& command) {
  const auto own = command.flags;
  std::vector<Flag> flags(own.begin(), own.end());
  for (Flag common : common_flags()) {
    if (std::any_of(own.begin(), own.end(), [&](const Flag& flag) { return flag.name == common.name; })) continue;
    if (std::any_of(own.begin(), own.end(), [&](const Flag& flag) { return flag.letter == common.letter; })) {
      common.letter = 0;
    }
    flags.push_back(common);
  }
  return flags;
}

std::string flag_synopsis(const Flag& flag) {
  return fmt::format("{}--{}{}{}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "", flag.name,
                     flag.argument.empty() ? "" : " ", flag.argument);
}

std::vector<std::string> action_words(const Command& command) {
  std::vector<std::string> actions;
  for (const std::string_view line : split(command.usage, "\n")) {
    std::string_view previous;
    for (const std::string_view word : split(line.substr(command.name.size()), " ")) {
      const bool is_flag_value = previous.starts_with("[-") && !previous.ends_with(']');
      previous = word;
      if (is_flag_value) continue;
      for (const std::string_view choice : split(without_brackets(word), "|")) {
        if (is_action_word(choice) && !contains(actions, choice)) {
          actions.emplace_back(choice);
        }
      }
    }
  }
  return actions;
}

}  // namespace bunraku::cli
