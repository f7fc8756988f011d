#include "engine/tools.h"

#include <algorithm>
#include <cstdlib>

#include "catalog/attribute.h"
#include "catalog/parameter_values.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/output_excerpt.h"
#include "support/scoped_value.h"
#include "support/text.h"

namespace bunraku::engine {

namespace {

struct ReplacedVariable {
  std::string name;
  std::optional<std::string> value;
};

std::vector<ReplacedVariable>& replaced_variables() {
  static std::vector<ReplacedVariable> replaced;
  return replaced;
}

}  // namespace

ScopedToolVariables::ScopedToolVariables(const std::vector<std::string>& assignments)
    : first_(replaced_variables().size()) {
  for (const std::string& assignment : assignments) {
    const std::string name = assignment.substr(0, assignment.find('='));
    replaced_variables().push_back({name, environment_variable(name)});
    setenv(name.c_str(), assignment.substr(name.size() + 1).c_str(), 1);
  }
}

ScopedToolVariables::~ScopedToolVariables() {
  for (auto& replaced = replaced_variables(); replaced.size() > first_; replaced.pop_back()) {
    const auto& [name, value] = replaced.back();
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

ProcessOptions command_options() {
  ProcessOptions options{.output = Stream::Excerpt, .errors = Stream::Combine};
  for (const char* name : {"HOME", "USER", "LOGNAME"}) {
    if (std::ranges::count(replaced_variables(), name, &ReplacedVariable::name) == 0)
      options.environment.emplace_back(name, std::nullopt);
  }
  return options;
}

ProcessOptions tool_options() {
  ProcessOptions options = command_options();
  options.output = Stream::Capture;
  options.environment.insert(options.environment.end(), {{"LANGUAGE", std::nullopt}, {"LANG", "C"}, {"LC_ALL", "C"}});
  return options;
}

ToolDelegate& tool_delegate() {
  static ToolDelegate delegate;
  return delegate;
}

std::string run_tool(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  if (const ToolDelegate delegate = tool_delegate(); delegate && !options.input) {
    const ScopedValue suspended(tool_delegate(), nullptr);
    std::vector<std::string> changed = arguments;
    std::optional<std::string> output = delegate(changed, options);
    return output ? std::move(*output) : run_tool(changed, options);
  }
  // The arguments may hold a secret that nothing has marked as Sensitive.
  log::debug("Executing " + arguments.front());
  ProcessResult result = run_process(arguments, options);
  if (result.succeeded()) return std::move(result.output);
  const std::string output = options.output == Stream::Capture ? excerpt_of(result.output) : result.output;
  throw Error("tool-failed", "Execution of '{}' returned {}: {}", join(arguments, " "), result.status,
              trim(output + result.errors));
}

std::string program_of(const Value& command) {
  const std::vector<std::string> words = strings_of(command);
  if (words.empty() || words.front().empty() || command.is_array()) return words.empty() ? "" : words.front();
  const std::string& line = words.front();
  if (line.front() == '"' || line.front() == '\'') {
    const size_t close = line.find(line.front(), 1);
    if (close != std::string::npos && close > 1) return line.substr(1, close - 1);
  }
  const std::string_view rest = trim(line);
  return std::string(rest.substr(0, rest.find_first_of(" \t\n")));
}

void require_program(const std::string& program, std::string_view search_path, std::string_view shown) {
  const bool absolute = program.starts_with('/');
  bool found = absolute && which(program);
  for (const std::string_view directory : split(absolute ? "" : search_path, ":")) {
    found = found || which(absolute_path(program, directory));
  }
  if (found) return;
  if (!absolute || !path_exists(program)) throw Error("exec-not-found", "Could not find command {}", shown);
  throw Error("exec-not-executable", "{} is not {}", shown, is_file(program) ? "executable" : "a file");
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
