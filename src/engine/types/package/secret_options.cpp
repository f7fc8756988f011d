#include "engine/types/package/secret_options.h"

#include <algorithm>

#include "environment/settings.h"
#include "support/error.h"
#include "support/redactor.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

constexpr const char* kExtraInputPath = "/dev/fd/3";

struct OptionNames {
  std::string_view long_name;
  std::string_view short_name;  ///< Empty if there is none.
};

/// The value in a word such as `--index-url=URL`, `-iURL` or `-o=NAME=value`.
std::optional<std::string_view> attached_value(std::string_view word, OptionNames names) {
  if (word.starts_with(std::string(names.long_name) + "=")) return word.substr(names.long_name.size() + 1);
  if (names.short_name.empty() || !word.starts_with(names.short_name)) return std::nullopt;
  return without_prefix(word.substr(names.short_name.size()), "=");
}

/// Removes each use of an option whose value holds a secret, and gives the values. A value with any of `unfit` stays.
std::vector<std::string> take_secret_values(std::vector<std::string>& command, OptionNames names,
                                            std::string_view unfit) {
  std::vector<std::string> values;
  for (auto word = command.begin() + 1; word != command.end();) {
    const bool is_separate =
        (*word == names.long_name || (*word == names.short_name && !word->empty())) && word + 1 != command.end();
    const auto next = word + (is_separate ? 2 : 1);
    const std::optional<std::string_view> value =
        is_separate ? std::optional<std::string_view>(word[1]) : attached_value(*word, names);
    if (value && known_secrets().found_in(*value) && value->find_first_of(unfit) == std::string_view::npos) {
      values.emplace_back(*value);
      word = command.erase(word, next);
    } else {
      word = next;
    }
  }
  return values;
}

}  // namespace

void hide_apt_secrets(std::vector<std::string>& command, ProcessOptions& options) {
  std::string configuration;
  // The file's syntax has no way to write these characters.
  for (const std::string& setting : take_secret_values(command, {"--option", "-o"}, "\"\t\r\n")) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) throw Error("apt-option", "apt's option -o takes NAME=value");
    configuration += fmt::format("\"{}\" \"{}\";\n", setting.substr(0, equals), setting.substr(equals + 1));
  }
  if (configuration.empty()) return;
  command.insert(command.end(), {"-c", kExtraInputPath});
  options.extra_input = std::move(configuration);
}

void hide_pip_secrets(std::vector<std::string>& command, ProcessOptions& options) {
  // A requirements file is split as by a shell, and expands ${NAME}.
  constexpr std::string_view kUnfit = " \t\r\n\"\\{";
  // In the file, an index would also discard the further ones in pip.conf.
  if (!contains(command, "--isolated")) {
    for (const std::string& url : take_secret_values(command, {"--index-url", "-i"}, ""))
      options.environment.emplace_back("PIP_INDEX_URL", url);
    for (const std::string& url : take_secret_values(command, {"--proxy", ""}, ""))
      options.environment.emplace_back("PIP_PROXY", url);
  }
  std::string requirements;
  for (const OptionNames names :
       {OptionNames{"--index-url", "-i"}, {"--extra-index-url", ""}, {"--find-links", "-f"}}) {
    for (const std::string& url : take_secret_values(command, names, kUnfit))
      requirements += fmt::format("{} \"{}\"\n", names.long_name, url);
  }
  const std::string& last = command.back();
  if (contains(last, "#egg=") && last.find_first_of(kUnfit) == std::string::npos && known_secrets().found_in(last)) {
    requirements += last + "\n";
    command.pop_back();
  }
  if (requirements.empty()) return;
  command.insert(command.end(), {"-r", kExtraInputPath});
  options.extra_input = std::move(requirements);
}

void hide_gem_secrets(std::vector<std::string>& command, ProcessOptions& options) {
  const auto is_secret = [](const std::string& word) { return known_secrets().found_in(word); };
  if (std::none_of(command.begin() + 1, command.end(), is_secret)) return;
  // A file in GEMRC could give the options too, but they would replace those of the machine's own gemrc.
  const std::string ruby_options = environment_variable("RUBYOPT").value_or("");
  const std::string libraries = environment_variable("RUBYLIB").value_or("");
  options.environment.emplace_back("RUBYOPT", ruby_options + " -rbunraku_arguments");
  options.environment.emplace_back("RUBYLIB",
                                   data_path("ruby/bunraku/gem") + (libraries.empty() ? "" : ":") + libraries);
  options.extra_input = ruby_options + '\0' + libraries + '\0';
  for (size_t i = 1; i < command.size(); ++i) *options.extra_input += command[i] + '\0';
  command = {command.front(), "--arguments-on-descriptor-3"};
}

}  // namespace bunraku::engine
