#include "cli/arguments.h"
#include "cli/help.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

/// One line that roff prints as it stands, so that a command can be copied from the page.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      default: line += character;
    }
  }
  return line + '\n';
}

std::string roff_heading(std::string_view page, std::string_view summary) {
  return fmt::format(".TH {0} 1 \"\" \"bunraku {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n", page, program_version(),
                     summary);
}

std::string roff_commands(std::string_view section, const Command& command, std::string_view lines) {
  std::string text = fmt::format(".SH {}\n", section);
  const std::string whole = command_lines(command, lines, "");
  for (const std::string_view line : split(whole, "\n")) text += roff_line(line) + ".br\n";
  return text;
}

std::string roff_entry(std::string_view term, std::string_view meaning) {
  return ".TP\n.B\n" + roff_line(term) + roff_line(meaning);
}

}  // namespace

std::string program_man_page(std::span<const Command* const> commands) {
  std::string page = roff_heading("bunraku", "run Puppet code: the same manifests, modules and Hiera data");
  page += ".SH SYNOPSIS\nbunraku COMMAND [FLAG...] [ARGUMENT...]\n.SH COMMANDS\n";
  for (const Command* command : commands) page += roff_entry(command->name, command->summary);
  page += ".SH SEE ALSO\n";
  return page + roff_line(
                    "Each command has a page of its own, such as bunraku-apply(1). The manual is in "
                    "share/doc/bunraku, under the prefix that bunraku is installed in.");
}

std::string command_man_page(const Command& command) {
  std::string page = roff_heading(fmt::format("bunraku-{}", command.name), command.summary);
  page += roff_commands("SYNOPSIS", command, command.usage) + ".SH OPTIONS\n";
  for (const Flag& flag : all_flags(command)) page += roff_entry(flag_synopsis(flag), flag.help);
  if (command.uses_settings) page += roff_entry("--SETTING VALUE", "Any setting; 'bunraku config print' lists them");
  return page + roff_commands("EXAMPLES", command, command.example) + ".SH SEE ALSO\n.BR bunraku (1)\n";
}

}  // namespace bunraku::cli
