#include "ruby/context.h"

#include "environment/environment.h"
#include "environment/library_files.h"
#include "environment/tree_pin.h"
#include "ruby/agent/schemas.h"
#include "ruby/cache.h"
#include "ruby/callbacks.h"
#include "ruby/http_callbacks.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "ruby/yaml_callbacks.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "support/versions.h"

namespace bunraku::ruby {
namespace {

const Environment*& environment_in_use() {
  static const Environment* environment = nullptr;
  return environment;
}

/// Runs a callback that looks at modules on the run's own version of them, which a deploy may have replaced.
template <Value (*kBody)(CallbackArguments)>
Value on_own_version(CallbackArguments given) {
  const PathRedirect redirect(&used_environment().pin());
  return kBody(given);
}

/// Where Ruby, which opens files by itself, finds that version of one.
Value located_code(const std::optional<std::string>& path) {
  if (!path) return {};
  used_environment().pin().refresh(*path);
  return Value::string(used_environment().pin().locate(*path));
}

Value find_module_file(CallbackArguments given) { return located_code(used_environment().find_file(given.string(0))); }
Value find_module_template(CallbackArguments given) {
  return located_code(used_environment().find_template(given.string(0)));
}
Value list_library_directories(CallbackArguments /*given*/) {
  const std::vector<std::string>& directories = used_environment().library_directories();
  // Ruby searches these by itself.
  for (const std::string& directory : directories) InputLog::note(Input::Names, directory);
  return Value::strings(directories);
}

log::Level level_named(std::string_view name) {
  const auto level = log::parse_level(name);
  if (!level) throw Error(errors::kRubyArgument, "'{}' is not a log level", name);
  return *level;
}

/// The level, message, source, file, line and tags.
void write_log_entry(CallbackArguments given) {
  log::Entry entry{.level = level_named(given.string(0)),
                   .source = std::string(given.string(2)),
                   .message = std::string(given.string(1))};
  if (given[3].is_string() && given[4].is_integer()) {
    entry.location = location_at_line(given.string(3), static_cast<int>(given.integer(4)));
  }
  for (const Value& tag : given.array(5)) {
    if (tag.is_string()) entry.tags.emplace_back(tag.as_string());
  }
  log::write(entry);
}

Value list_setting_names(CallbackArguments /*given*/) {
  return Value::strings(strings_of(all_settings(), &SettingDefinition::name));
}

Value read_setting(CallbackArguments given) {
  if (find_setting(given.string(0)) == nullptr) return {};
  InputLog::note(Input::Setting, given.string(0));
  return used_environment().settings().value(given.string(0));
}

Value name_run_mode(CallbackArguments /*given*/) {
  switch (used_environment().settings().run_mode()) {
    case RunMode::Agent: return Value::string("agent");
    case RunMode::Server: return Value::string("server");
    default: return Value::string("user");
  }
}

Value describe_environment(CallbackArguments /*given*/) {
  const Environment& environment = used_environment();
  return Value::array({Value::string(environment.name()), Value::strings(environment.module_path()),
                       Value::string(environment.manifest()), Value::string(environment.directory())});
}

Value list_module_names(CallbackArguments /*given*/) {
  return Value::strings(strings_of(used_environment().modules(), &Module::name));
}

Value find_module_directory(CallbackArguments given) {
  const Module* module = used_environment().find_module(given.string(0));
  return module != nullptr ? located_code(module->path()) : Value();
}

Value read_module_metadata(CallbackArguments given) {
  const Module* module = used_environment().find_module(given.string(0));
  return module != nullptr ? module->metadata().fresh_copy() : Value();
}

/// The modules' `lib` directories in which `inner` may be a directory. A compile looks once, since few of hundreds have
/// any given one; a run may have installed more.
std::vector<std::string> libraries_with(std::string_view inner) {
  static auto* const known = new StringMap<std::vector<std::string>>;
  static int64_t known_in = 0;
  const std::vector<std::string>& all = used_environment().library_directories();
  if (Session::active() == nullptr || inner == ".") return all;
  if (std::exchange(known_in, Session::active()->number()) != Session::active()->number()) known->clear();
  return find_or_make(*known, inner, [&] {
    std::vector<std::string> found = all;
    std::erase_if(found, [&](const std::string& library) { return !is_directory(join_path(library, inner)); });
    return found;
  });
}

Value find_library_file(CallbackArguments given) {
  for (const std::string& directory : libraries_with(parent_path(given.string(0)))) {
    const std::string path = join_path(directory, given.string(0));
    if (!is_file(path)) continue;
    require_readable(path);
    return Value::string(path);
  }
  return {};
}

/// For a `require` that failed: Ruby takes a file that it may not read for absent, and modules rescue LoadError.
Value refuse_unreadable_library(CallbackArguments given) {
  const std::string path(given.string(0));
  if (!path.starts_with('/')) return find_library_file(given);
  if (is_file(path)) require_readable(path);
  return {};
}

/// Ruby's Dir.glob would skip a directory that it cannot read.
Value list_library_files(CallbackArguments given) {
  return Value::strings(library_files(used_environment(), given.string(0)));
}

constexpr NamedCallback kContextCallbacks[] = {
    {"log", write_log_entry},
    {"log_level", [](CallbackArguments) { return Value::string(log::level_name(log::options().threshold)); }},
    {"setting", read_setting},
    {"setting_names", list_setting_names},
    {"setting_given?",
     [](CallbackArguments given) { return Value::boolean(used_environment().settings().given(given.string(0))); }},
    {"setting_flagged?",
     [](CallbackArguments given) {
       return Value::boolean(used_environment().settings().given_by_flag(given.string(0)));
     }},
    {"run_mode", name_run_mode},
    {"puppet_version", [](CallbackArguments) { return Value::string(used_environment().settings().puppet_version()); }},
    {"environment", describe_environment},
    {"module_names", on_own_version<list_module_names>},
    {"module_directory", on_own_version<find_module_directory>},
    {"module_metadata", on_own_version<read_module_metadata>},
    {"library_directories", on_own_version<list_library_directories>},
    {"find_library", on_own_version<find_library_file>},
    {"refuse_unreadable_library", on_own_version<refuse_unreadable_library>},
    {"locate_code", [](CallbackArguments given) { return located_code(std::string(given.string(0))); }},
    {"list_libraries", on_own_version<list_library_files>},
    {"path_exists?", [](CallbackArguments given) { return Value::boolean(path_exists(std::string(given.string(0)))); }},
    {"find_file", on_own_version<find_module_file>},
    {"find_template", on_own_version<find_module_template>},
    {"compare_versions",
     [](CallbackArguments given) {
       return Value::integer(compare_versions(given.string(0), given.string(1), given[2].truthy()));
     }},
};

}  // namespace

const Environment& used_environment() { return *environment_in_use(); }

void use_environment(const Environment& environment) {
  // The earlier Environment may be gone, so these are copies.
  static std::string name;
  static std::pair<std::string, std::vector<std::string>> code;
  const auto wanted_code = std::pair(environment.version(), environment.module_path());
  const bool is_other = environment_in_use() != nullptr && (environment.name() != name || wanted_code != code);
  if (booted() && is_other && !environment.under_test()) {
    throw Error("environment-second", "cannot load the environment {}: this process has run the Ruby of {}",
                environment.name(), environment.name() == name ? "another version of it" : name);
  }
  name = environment.name();
  code = wanted_code;
  choose_cache(environment.settings().string("ruby_cache"));
  if (std::exchange(environment_in_use(), &environment) != nullptr) return;
  define_callbacks(kContextCallbacks);
  // Raw, since a Hiera backend may ask tens of thousands of times in a compile.
  define_raw_callback("debug?", [](std::span<const RubyHandle>) {
    return log::options().threshold == log::Level::Debug ? plugin().true_value : plugin().false_value;
  });
  define_value_callbacks();
  define_helper_callbacks();
  define_http_callbacks();
  define_yaml_callbacks();
  define_agent_callbacks();
}

}  // namespace bunraku::ruby
