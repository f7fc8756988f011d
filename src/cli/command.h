#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "support/error.h"

namespace bunraku::cli {

/// A flag of one command. It hides a setting or common flag of the same name. In a flag's name, `-` and `_` are alike.
struct Flag {
  std::string_view name;      ///< Without the dashes.
  std::string_view argument;  ///< What help calls its value, such as "FILE"; empty if it takes none.
  std::string_view help;
  char letter = 0;  ///< Its short form, if it has one.
};

struct Command;

/// A parsed command line. puppet.conf has been read, and logging is set up.
struct Invocation {
  struct GivenFlag {
    std::string_view name;
    std::string value;
  };

  const Command& command;
  Settings settings;
  /// What is not a flag, in order, after the command's name.
  std::vector<std::string> words;
  /// The command's own flags, in order, and `debug` and `verbose`.
  std::vector<GivenFlag> flags;

  bool has(std::string_view flag) const;
  /// The last value given.
  std::optional<std::string> value(std::string_view flag) const;
  std::vector<std::string> values(std::string_view flag) const;
  /// The items of every value, each a list with commas.
  std::vector<std::string> items(std::string_view flag) const;
  /// The value, or without the flag the first of `choices`. Throws a usage error for any other value.
  std::string choice(std::string_view flag, std::vector<std::string> choices) const;
  /// The value of `--jobs`, or without it 0. Throws a usage error for a number out of range.
  size_t jobs() const;
  /// Throws a usage error if more than one of these flags is given.
  void allow_one_of(std::initializer_list<std::string_view> names) const;
  /// Removes the first word and returns it, if it is one of `actions`. Without words, returns `fallback` if there is
  /// one. Otherwise throws a usage error that suggests the nearest.
  std::string take_action(const std::vector<std::string>& actions, std::string_view fallback = "");
  /// An error to throw, with the command's usage below the message.
  Error usage_error(std::string_view message) const;
};

/// To add a command, define `constexpr Command kNameCommand{...}` in a file of its own, and list it in commands.inc.
struct Command {
  std::string_view name;
  std::string_view summary;  ///< One line for the list of commands.
  std::string_view usage;    ///< A line for each form, without the program's name: "config print [SETTING...]".
  std::string_view example;  ///< Whole command lines, likewise without the program's name.
  std::span<const Flag> flags;
  /// Returns the exit status. An Error that escapes is printed, and the status is 1.
  int (*run)(Invocation& invocation) = nullptr;
  RunMode run_mode = RunMode::User;
  /// Puppet's commands print notices on standard output; ours keep that for results.
  bool notices_to_stdout = false;
  /// False for a tool such as `facter`, which takes no settings as flags and does not read puppet.conf.
  bool uses_settings = true;
  /// Whether every flag but its own and `--help` is left among the words, for another program.
  bool passes_flags_on = false;
};

#define BUNRAKU_COMMAND(name) extern const Command name;
#include "cli/commands.inc"
#undef BUNRAKU_COMMAND

/// Data in the format that `--render-as` names: json or yaml. Throws Error for another.
std::string render_data(const Value& data, std::string_view format);
/// Writes to standard output.
void print(std::string_view text);
/// The same, and ends the line unless the text does.
void print_line(std::string_view text);

/// `return finish(status);` ends the process there and then, sparing the destructors of everything in scope. Output is
/// flushed and `at_quick_exit` handlers run. Under a sanitizer it only returns `status`.
int finish(int status);

/// The whole program. `arguments` starts with the name that it was started by.
int run_program(const std::vector<std::string>& arguments);

}  // namespace bunraku::cli
