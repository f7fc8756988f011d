// The functions that read the compiling machine's files, or run its programs.
#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/functions/helpers.h"
#include "compiler/loading/module_files.h"
#include "environment/environment.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/path_map.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/display.h"

namespace bunraku {
namespace {

using PathFinder = std::optional<std::string> (*)(const Environment&, std::string_view);

std::optional<std::string> if_existing(std::optional<std::string> path) {
  return path && path_exists(*path) ? std::move(path) : std::nullopt;
}

std::optional<std::string> path_of_file(const Environment& environment, std::string_view name) {
  return if_existing(environment.find_file(name));
}

std::optional<std::string> path_of_template(const Environment& environment, std::string_view name) {
  return if_existing(environment.find_template(name));
}

std::optional<std::string> path_of_module(const Environment& environment, std::string_view name) {
  const Module* module = environment.find_module(name);
  return module != nullptr ? std::optional(module->path()) : std::nullopt;
}

template <PathFinder Find>
Value first_path_found(Call& call) {
  const InputLog::Passing passing;
  for (const Value& name : call.arg(0).is_array() ? Arguments(call.array(0)) : call.arguments) {
    if (const auto path = Find(call.compiler().environment(), name.as_string()))
      return Value::string(moved_path(*path));
  }
  return {};
}

std::string read_first_file(const Call& call) {
  const InputLog::Passing passing;
  std::vector<std::string> names;
  for (size_t position = 0; position < call.size(); ++position) {
    names.push_back(legacy_string(call, position));
    if (const auto path = path_of_file(call.compiler().environment(), names.back())) return read_file(*path);
  }
  throw file_not_found(call.name, names);
}

Value contents_as_string(Call& call) { return Value::string(without_prefix(read_first_file(call), "\xEF\xBB\xBF")); }

Value contents_as_binary(Call& call) { return Value::make<Binary>(read_first_file(call)); }

/// What Puppet gives every program that it runs: the C locale, and nothing about the user.
ProcessOptions generator_options(std::string_view program) {
  ProcessOptions options{.directory = std::string(parent_path(program)), .errors = Stream::Combine};
  for (const char* name : {"LC_MESSAGES", "LANGUAGE", "LC_COLLATE", "LC_CTYPE", "LC_MONETARY", "LC_NUMERIC", "LC_TIME",
                           "HOME", "USER", "LOGNAME"}) {
    options.environment.emplace_back(name, std::nullopt);
  }
  for (const char* name : {"LANG", "LC_ALL"}) options.environment.emplace_back(name, "C");
  return options;
}

Value output_of_generator(Call& call) {
  const std::string program = legacy_string(call, 0);
  const auto is_allowed = [](char c) { return is_word(c) || contains("-/.+", c); };
  if (!program.starts_with('/') || contains(program, "..") || !std::ranges::all_of(program, is_allowed)) {
    throw bad_argument(
        call, fmt::format("expects an absolute path of letters, digits and -_/.+ with no '..', got '{}'", program));
  }
  std::vector<std::string> command = strings_of(flatten(legacy_arguments(call.arguments)), ruby_to_s);
  for (std::string& word : command) word = with_paths_moved(word);
  InputLog::note_passing(Input::Program, call.location.describe() + '\0' + join(command, std::string_view("\0", 1)));
  const ProcessResult result = run_process(command, generator_options(command.front()));
  if (!result.succeeded()) {
    throw Error("generator-failed", "the generator {} exited with status {}: {}", program, result.status,
                trim(result.output));
  }
  return Value::string(result.output);
}

constexpr Builtin kFileBuiltins[] = {
    {"file", "Any +$names", contents_as_string, "The contents of the first of the files that exists."},
    {"binary_file", "String $name", contents_as_binary, "The bytes of a file, as a Binary."},
    {"find_file", "String *$names", first_path_found<path_of_file>,
     "The path of the first file that exists, or undef."},
    {"find_file", "Array[String] $names", first_path_found<path_of_file>},
    {"find_template", "String *$names", first_path_found<path_of_template>,
     "The path of the first template that exists, or undef."},
    {"find_template", "Array[String] $names", first_path_found<path_of_template>},
    {"module_directory", "String *$names", first_path_found<path_of_module>,
     "The directory of the first module that exists, or undef."},
    {"module_directory", "Array[String] $names", first_path_found<path_of_module>},
    {"generate", "Any $program, Any *$arguments", output_of_generator,
     "What a program on the compiling machine prints."},
};

}  // namespace

std::span<const Builtin> file_builtins() { return kFileBuiltins; }

}  // namespace bunraku
