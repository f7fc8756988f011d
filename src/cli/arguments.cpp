#include "cli/arguments.h"

#include <algorithm>

#include "support/log.h"
#include "support/number_text.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

constexpr Flag kCommonFlags[] = {
    {"verbose", "", "Say more about what is happening", 'v'},
    {"debug", "", "Say everything", 'd'},
    {"version", "", "Print the version", 'V'},
    {"help", "", "Print this help", 'h'},
};

constexpr std::pair<char, std::string_view> kSettingLetters[] = {
    {'E', "environment"}, {'o', "onetime"}, {'D', "daemonize"}};

bool same_flag_name(std::string_view a, std::string_view b) {
  const auto plain = [](char c) { return c == '_' ? '-' : c; };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](char x, char y) { return plain(x) == plain(y); });
}

/// A value in brackets is optional: only `=` gives it, and otherwise the command finds it among the words.
bool needs_flag_value(const Flag& flag) { return !flag.argument.empty() && !flag.argument.starts_with('['); }

class ArgumentParser {
 public:
  ArgumentParser(Invocation& invocation, std::vector<std::string> arguments)
      : invocation_(invocation), arguments_(std::move(arguments)) {
    flags_.assign(invocation.command.flags.begin(), invocation.command.flags.end());
    flags_.insert(flags_.end(), std::begin(kCommonFlags), std::end(kCommonFlags));
  }

  void parse() {
    bool only_words = false;
    while (position_ < arguments_.size()) {
      const std::string argument = arguments_[position_];
      if (only_words || argument.size() < 2 || argument[0] != '-' || is_passed_on(argument)) {
        invocation_.words.push_back(argument);
        ++position_;
      } else if (argument == "--") {
        only_words = true;
        ++position_;
      } else if (argument[1] == '-') {
        take_long_flag(argument);
      } else {
        expand_letter(argument);
      }
    }
  }

 private:
  bool is_passed_on(std::string_view argument) const {
    if (!invocation_.command.passes_flags_on || argument == "--help" || argument == "-h") return false;
    return std::ranges::none_of(invocation_.command.flags, [&](const Flag& own) {
      return argument.substr(0, argument.find('=')) == fmt::format("--{}", own.name);
    });
  }

  void take_long_flag(std::string_view argument) {
    const size_t equals = argument.find('=');
    const std::string_view name = argument.substr(0, equals).substr(2);
    const Flag* flag = find_where(flags_, [&](const Flag& known) { return same_flag_name(known.name, name); });
    if (flag == nullptr) {
      take_setting(name, equals != std::string_view::npos);
      return;
    }
    ++position_;
    std::string value;
    if (equals != std::string_view::npos) {
      if (flag->argument.empty()) throw invocation_.usage_error(fmt::format("--{} takes no value", name));
      value = argument.substr(equals + 1);
    } else if (needs_flag_value(*flag)) {
      if (position_ == arguments_.size()) throw invocation_.usage_error(fmt::format("--{} needs a value", name));
      value = arguments_[position_++];
    }
    invocation_.flags.push_back({flag->name, std::move(value)});
  }

  void take_setting(std::string_view name, bool has_value) {
    std::vector<std::string> known;
    if (invocation_.command.uses_settings) {
      if (invocation_.settings.take_flag(arguments_, position_)) return;
      // Scripts written for Puppet 3 still ask for the language that is now the only one.
      if (name == "parser") {
        log::warning("ignoring --parser: the future parser is the only one");
        position_ += has_value ? 1 : 2;
        return;
      }
      for (const SettingDefinition& setting : all_settings()) known.push_back(fmt::format("--{}", setting.name));
    }
    for (const Flag& flag : flags_) known.push_back(fmt::format("--{}", flag.name));
    const std::string given = fmt::format("--{}", name);
    throw invocation_.usage_error("unknown flag " + given).suggest(given, known);
  }

  /// Rewrites `-xREST` as `--name=REST`, or as `--name -REST` if the flag takes no value.
  void expand_letter(const std::string& argument) {
    const auto [name, takes_value] = flag_for_letter(argument[1]);
    const std::string rest = argument.substr(2);
    arguments_[position_] = fmt::format("--{}", name);
    if (rest.empty()) return;
    if (takes_value) {
      arguments_[position_] += "=" + rest;
    } else {
      arguments_.insert(arguments_.begin() + static_cast<ptrdiff_t>(position_ + 1), "-" + rest);
    }
  }

  std::pair<std::string_view, bool> flag_for_letter(char letter) const {
    for (const Flag& flag : flags_) {
      if (flag.letter == letter) return {flag.name, needs_flag_value(flag)};
    }
    for (const auto& [known, name] : kSettingLetters) {
      if (known == letter) return {name, find_setting(name)->type != SettingType::Boolean};
    }
    throw invocation_.usage_error(fmt::format("unknown flag -{}", letter));
  }

  Invocation& invocation_;
  std::vector<std::string> arguments_;
  std::vector<Flag> flags_;
  size_t position_ = 0;
};

}  // namespace

std::vector<Flag> all_flags(const Command& command) {
  std::vector<Flag> flags(command.flags.begin(), command.flags.end());
  for (Flag common : kCommonFlags) {
    if (command.passes_flags_on && common.name != "help") continue;
    if (std::ranges::count(command.flags, common.letter, &Flag::letter) > 0) common.letter = 0;
    if (std::ranges::count(command.flags, common.name, &Flag::name) == 0) flags.push_back(common);
  }
  return flags;
}

void parse_arguments(Invocation& invocation, std::vector<std::string> arguments) {
  ArgumentParser(invocation, std::move(arguments)).parse();
}

std::string& program_name() {
  static std::string name = "bunraku";
  return name;
}

std::string command_lines(const Command& command, std::string_view lines, std::string_view indent) {
  const std::string prefix = program_name() == command.name ? "" : program_name() + " ";
  const std::string start = std::string(indent) + prefix;
  return start + replace_all(trim(lines), "\n", "\n" + start);
}

bool Invocation::has(std::string_view flag) const { return !values(flag).empty(); }

std::optional<std::string> Invocation::value(std::string_view flag) const {
  const std::vector<std::string> all = values(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Invocation::values(std::string_view flag) const {
  std::vector<std::string> all;
  for (const GivenFlag& given : flags) {
    if (same_flag_name(given.name, flag)) all.push_back(given.value);
  }
  return all;
}

std::vector<std::string> Invocation::items(std::string_view flag) const { return comma_list(join(values(flag), ",")); }

std::string Invocation::choice(std::string_view flag, std::vector<std::string> choices) const {
  if (std::string given = value(flag).value_or(choices.front()); contains(choices, given)) return given;
  const std::string last = choices.back();
  choices.pop_back();
  throw usage_error(fmt::format("--{} takes {} or {}", flag, join(choices, ", "), last));
}

size_t Invocation::jobs() const {
  const std::optional<std::string> given = value("jobs");
  if (!given) return 0;
  const int64_t count = ruby_integer(*given, 10).value_or(0);
  if (count < 1 || count > 1024) throw usage_error("--jobs takes a number from 1 to 1024");
  return static_cast<size_t>(count);
}

void Invocation::allow_one_of(std::initializer_list<std::string_view> names) const {
  std::vector<std::string_view> given(names);
  std::erase_if(given, [&](std::string_view name) { return !has(name); });
  if (given.size() > 1) throw usage_error(fmt::format("give --{} or --{}, not both", given[0], given[1]));
}

std::string Invocation::take_action(const std::vector<std::string>& actions, std::string_view fallback) {
  if (words.empty() && !fallback.empty()) return std::string(fallback);
  if (words.empty()) throw usage_error(fmt::format("'{}' needs an action: {}", command.name, join(actions, ", ")));
  std::string action = words.front();
  if (!contains(actions, action)) {
    throw usage_error(fmt::format("'{}' has no action '{}'", command.name, action)).suggest(action, actions);
  }
  words.erase(words.begin());
  return action;
}

Error Invocation::usage_error(std::string_view message) const {
  Error error(errors::kUsage, "{}", message);
  for (const std::string_view line : split(trim(command.usage), "\n"))
    error.note(command_lines(command, line, "usage: "));
  return error;
}

}  // namespace bunraku::cli
