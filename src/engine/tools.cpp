#include "engine/tools.h"

#include "catalog/attribute.h"
#include "support/error.h"
#include "support/log.h"
#include "support/output_excerpt.h"
#include "support/text.h"

namespace bunraku::engine {

ProcessOptions command_options() {
  ProcessOptions options{.output = Stream::Excerpt, .errors = Stream::Combine};
  for (const char* name : {"HOME", "USER", "LOGNAME"}) options.environment.emplace_back(name, std::nullopt);
  return options;
}

ProcessOptions tool_options() {
  ProcessOptions options = command_options();
  options.output = Stream::Capture;
  options.environment.insert(options.environment.end(), {{"LANGUAGE", std::nullopt}, {"LANG", "C"}, {"LC_ALL", "C"}});
  return options;
}

std::string run_tool(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  // The arguments may hold a secret that nothing has marked as Sensitive.
  log::debug("Executing " + arguments.front());
  ProcessResult result = run_process(arguments, options);
  if (result.succeeded()) return std::move(result.output);
  const std::string output = options.output == Stream::Capture ? excerpt_of(result.output) : result.output;
  throw Error("tool-failed", "Execution of '{}' returned {}: {}", join(arguments, " "), result.status,
              trim(output + result.errors));
}

std::vector<std::string> command_arguments(std::string_view command) {
  constexpr std::string_view kShellCharacters = "*?{}[]<>()~&|\\$;'`\"\n#";
  constexpr Words kShellWords =
      "! . : alias bg break case cd command continue do done elif else esac eval exec exit export fc fg fi for "
      "getopts hash if in jobs read readonly return set shift then times trap type ulimit umask unalias unset until "
      "wait while";
  std::vector<std::string> words;
  const std::string spaced = replace_all(command, "\t", " ");
  for (const std::string_view word : split(spaced, " ")) {
    if (!word.empty()) words.emplace_back(word);
  }
  const bool needs_shell = words.empty() || command.find_first_of(kShellCharacters) != std::string_view::npos ||
                           contains(words.front(), "=") || has_word(kShellWords, words.front());
  return needs_shell ? std::vector<std::string>{"/bin/sh", "-c", std::string(command)} : words;
}

std::vector<std::string_view> output_lines(std::string_view output) {
  while (output.ends_with('\n')) output.remove_suffix(1);
  return split(output, "\n");
}

}  // namespace bunraku::engine
