#include "facts/external.h"

#include <unistd.h>

#include <algorithm>

#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/invisible.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::facts {
namespace {

Value parse_assignments(std::string_view text) {
  Hash facts;
  for (const std::string_view written : split(text, "\n")) {
    const std::string_view line = without_suffix(written, "\r");
    if (contains(line, "\r"))
      throw Error("facts-line-ends", "a line ends with a carriage return alone; use LF or CRLF");
    const size_t equals = line.find('=', 1);
    if (equals < line.size() - 1) facts.set(line.substr(0, equals), Value::string(line.substr(equals + 1)));
  }
  return Value::hash(std::move(facts));
}

Value run_fact_program(const std::string& path) {
  const ProcessResult result = run_process({absolute_path(path)}, {.environment = {{"LANG", "C"}, {"LC_ALL", "C"}}});
  if (!trim(result.errors).empty()) log::warning(fmt::format("{} said: {}", path, trim(result.errors)));
  try {
    if (Value structured = parse_yaml(result.output, path, {.ruby_objects = true}); structured.is_hash())
      return structured;
  } catch (const Error& error) {
    log::debug(fmt::format("reading the output of {} as key=value lines: {}", path, error.message()));
  }
  return parse_assignments(result.output);
}

/// Undef for a file that holds no facts.
Value read_fact_source(const std::string& path) {
  const std::string name = ascii_lower(path);
  if (name.ends_with(".yaml")) return read_yaml_file(path, {.ruby_objects = true});
  if (name.ends_with(".json")) return read_json_file(path);
  if (name.ends_with(".txt")) {
    const std::string text = read_text_file(path);
    warn_of_invisible_characters(text, path);
    return parse_assignments(text);
  }
  // Modules carry these for Windows.
  for (const std::string_view extension : {".bat", ".cmd", ".com", ".exe"}) {
    if (name.ends_with(extension)) return {};
  }
  if (const auto status = examine_path(path); status && (status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0) {
    // A script that its interpreter cannot read would only print no facts.
    if (access(path.c_str(), R_OK | X_OK) != 0) throw system_failure("run", path);
    return run_fact_program(path);
  }
  log::debug(fmt::format("ignoring {}: it is not executable, and not .yaml, .json or .txt", path));
  return {};
}

void add_external_file(Hash& facts, const std::string& path) {
  try {
    const Value data = read_fact_source(path);
    if (data.is_undef()) return;
    if (!data.is_hash()) throw Error("facts-not-a-hash", "it holds {}, not a hash", a_type_label(data));
    for (const auto& [key, value] : data.as_hash()) {
      const std::string name = ascii_lower(ruby_to_s(key));
      if (value.is_undef() || facts.contains(name)) continue;
      if (utf8::find_invalid(name) || (value.is_string() && utf8::find_invalid(value.as_string()))) {
        log::error(fmt::format("ignoring a fact from {}: it is not UTF-8", path));
      } else {
        facts.set(name, value);
      }
    }
  } catch (const Error& error) {
    if (is_system_failure(error)) throw;
    log::error(fmt::format("ignoring the facts in {}: {}", path, error.summary()));
  }
}

}  // namespace

std::vector<std::string> default_external_directories() {
  if (geteuid() == 0)
    return {"/etc/puppetlabs/facter/facts.d", "/etc/facter/facts.d", "/opt/puppetlabs/facter/facts.d"};
  const std::optional<std::string> home = environment_variable("HOME");
  if (!home) return {};
  return {*home + "/.facter/facts.d", *home + "/.puppetlabs/opt/facter/facts.d"};
}

Hash read_external_facts(const std::vector<std::string>& directories, const Configuration& configuration) {
  Hash facts;
  for (const std::string& directory : directories) {
    if (!examine_path(directory)) continue;
    std::vector<std::string> names = list_directory(directory);
    std::ranges::reverse(names);
    for (const std::string& name : names) {
      const std::string path = join_path(directory, name);
      if (!name.starts_with('.') && !configuration.blocks(name) && is_file(path)) add_external_file(facts, path);
    }
  }
  return facts;
}

Hash environment_facts() {
  Hash facts;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const size_t equals = variable.find('=');
    if (equals == std::string_view::npos || !equals_ignoring_case(variable.substr(0, 6), "facter")) continue;
    const std::string name = ascii_lower(without_prefix(variable.substr(6, equals - 6), "_"));
    if (consists_of(name, is_word)) {
      facts.set(name, Value::string(variable.substr(equals + 1)));
    }
  }
  return facts;
}

}  // namespace bunraku::facts
