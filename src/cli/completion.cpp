#include "cli/arguments.h"
#include "cli/help.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

constexpr std::string_view kBashCompletion = R"(_bunraku() {{
{0}
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=$actions
  if ((COMP_CWORD == 1)); then
    choices=$commands
  elif [[ $word == -* ]]; then
    choices=$flags
    # There are hundreds of settings, so they are offered only once a name has been begun.
    [[ $word == --?* ]] && choices+=" $settings"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _bunraku bunraku
)";

constexpr std::string_view kZshCompletion = R"(#compdef bunraku
{0}
  if ((CURRENT == 2)); then
    compadd -- ${{=commands}}
  elif [[ $PREFIX == -* ]]; then
    compadd -- ${{=flags}}
    # There are hundreds of settings, so they are offered only once a name has been begun.
    [[ $PREFIX != --?* ]] || compadd -- ${{=settings}}
  else
    compadd -- ${{=actions}} || _files
  fi
)";

/// The fixed words of its usage lines, such as `print` and `set` for `config`.
std::vector<std::string> action_words(const Command& command) {
  std::vector<std::string> actions;
  for (const std::string_view line : split(command.usage, "\n")) {
    std::string_view previous;
    for (std::string_view word : split(line.substr(command.name.size()), " ")) {
      const bool is_flag_value = previous.starts_with("[-") && !previous.ends_with(']');
      previous = word;
      if (is_flag_value) continue;
      if (word.starts_with('[') && word.ends_with(']')) word = word.substr(1, word.size() - 2);
      for (const std::string_view choice : split(word, "|")) {
        const bool fixed = consists_of(choice, [](char c) { return is_lower(c) || c == '_'; });
        if (fixed && !contains(actions, choice)) actions.emplace_back(choice);
      }
    }
  }
  return actions;
}

std::string completion_case(const Command& command) {
  std::string actions;
  for (const std::string& action : action_words(command)) actions += " " + action;
  std::string flags;
  for (const Flag& flag : all_flags(command)) flags += fmt::format(" --{}", flag.name);
  return fmt::format("    {}) actions='{}' flags='{}'{} ;;\n", command.name, actions, flags,
                     command.uses_settings ? "" : " settings=");
}

/// Shell code, valid in both shells, that sets the lists of words for the command that `typed` expands to.
std::string completion_lists(std::span<const Command* const> commands, std::string_view typed) {
  std::string names = "help";
  std::string cases;
  for (const Command* command : commands) {
    names += fmt::format(" {}", command->name);
    cases += completion_case(*command);
  }
  std::string settings;
  for (const SettingDefinition& setting : all_settings()) settings += fmt::format(" --{}", setting.name);
  return fmt::format(
      "  local actions= flags= commands='{}'\n  local settings='{}'\n"
      "  case {} in\n{}    help) actions=$commands settings= ;;\n  esac",
      names, settings, typed, cases);
}

}  // namespace

std::string bash_completion(std::span<const Command* const> commands) {
  return fmt::format(kBashCompletion, completion_lists(commands, "${COMP_WORDS[1]}"));
}

std::string zsh_completion(std::span<const Command* const> commands) {
  return fmt::format(kZshCompletion, completion_lists(commands, "${words[2]}"));
}

}  // namespace bunraku::cli
