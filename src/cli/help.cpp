#include "cli/help.h"

#include "cli/arguments.h"
#include "support/files.h"
#include "support/table.h"

namespace bunraku::cli {
namespace {

std::string help_table(const TableRows& rows) { return fmt::format("  {}\n", join(table_lines(rows), "\n  ")); }

TableRows flag_rows(const Command& command) {
  TableRows rows;
  for (const Flag& flag : all_flags(command)) {
    rows.push_back({(flag.letter != 0 ? "" : "    ") + flag_synopsis(flag), std::string(flag.help)});
  }
  if (command.uses_settings) rows.push_back({"    --SETTING VALUE", "Any setting; 'config print' lists them"});
  return rows;
}

}  // namespace

std::string flag_synopsis(const Flag& flag) {
  return fmt::format("{}--{}{}{}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "", flag.name,
                     flag.argument.empty() ? "" : " ", flag.argument);
}

std::string program_help(std::span<const Command* const> commands) {
  TableRows rows;
  for (const Command* command : commands) rows.push_back({std::string(command->name), std::string(command->summary)});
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

void export_help(std::span<const Command* const> commands, const std::string& directory) {
  const auto write = [&](const std::string& name, const std::string& text) {
    const std::string path = join_path(directory, name);
    make_parent_directories(path);
    write_file_atomically(path, text);
  };
  write("man/man1/bunraku.1", program_man_page(commands));
  for (const Command* command : commands) {
    write(fmt::format("man/man1/bunraku-{}.1", command->name), command_man_page(*command));
  }
  write("bash-completion/completions/bunraku", bash_completion(commands));
  write("zsh/site-functions/_bunraku", zsh_completion(commands));
}

}  // namespace bunraku::cli
