#include "cli/help.h"

#include <algorithm>

#include "cli/arguments.h"

namespace bunraku::cli {
namespace {

using HelpRows = std::vector<std::pair<std::string, std::string_view>>;

std::string help_table(const HelpRows& rows) {
  size_t width = 0;
  for (const auto& [term, meaning] : rows) width = std::max(width, term.size());
  std::string text;
  for (const auto& [term, meaning] : rows) text += fmt::format("  {:{}}  {}\n", term, width, meaning);
  return text;
}

HelpRows flag_rows(const Command& command) {
  HelpRows rows;
  const auto add = [&](const Flag& flag, char letter) {
    rows.emplace_back(fmt::format("{}--{}{}{}", letter != 0 ? fmt::format("-{}, ", letter) : "    ", flag.name,
                                  flag.argument.empty() ? "" : " ", flag.argument),
                      flag.help);
  };
  for (const Flag& flag : command.flags) add(flag, flag.letter);
  for (const Flag& common : common_flags()) {
    const auto own = command.flags;
    if (std::any_of(own.begin(), own.end(), [&](const Flag& flag) { return flag.name == common.name; })) continue;
    const bool taken =
        std::any_of(own.begin(), own.end(), [&](const Flag& flag) { return flag.letter == common.letter; });
    add(common, taken ? '\0' : common.letter);
  }
  if (command.uses_settings) rows.emplace_back("    --SETTING VALUE", "Any setting; 'config print' lists them");
  return rows;
}

}  // namespace

std::string program_help(std::span<const Command* const> commands) {
  HelpRows rows;
  for (const Command* command : commands) rows.emplace_back(command->name, command->summary);
  return fmt::format(
      "Runs Puppet code: the same manifests, modules and Hiera data.\n\n"
      "Usage:\n  {0} COMMAND [FLAG...] [ARGUMENT...]\n\n"
      "Commands:\n{1}\n"
      "'{0} help COMMAND' explains one, with an example.\n",
      program_name(), help_table(rows));
}

std::string command_help(const Command& command) {
  std::string text = fmt::format("{}\n\nUsage:\n{}\n\nFlags:\n{}", command.summary,
                                 command_lines(command, command.usage, "  "), help_table(flag_rows(command)));
  if (!command.example.empty()) text += fmt::format("\nExample:\n{}\n", command_lines(command, command.example, "  "));
  return text;
}

}  // namespace bunraku::cli
