#include <unistd.h>

#include <algorithm>

#include "engine/attributes.h"
#include "engine/files/mode.h"
#include "engine/run.h"
#include "engine/signals.h"
#include "engine/tools.h"
#include "engine/types/account_database.h"
#include "engine/types/native_types.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/output_excerpt.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

constexpr int kCommandNotFound = 127;

/// The commands of `onlyif` or `unless`: an array holds several, each of which may be an array of arguments.
Array guard_commands(const Value& value) {
  if (value.is_array()) return value.as_array();
  return value.is_undef() ? Array() : Array{value};
}

double seconds_attribute(const Resource& exec, std::string_view attribute) {
  const std::vector<std::string> given = strings_of(exec.declared(attribute));
  const std::string_view seconds = given.empty() ? attribute_row(exec, attribute).default_value : given.front();
  if (const std::optional<double> number = ruby_float(seconds)) return *number;
  reject_value(exec, attribute, "a number of seconds");
}

class Exec final : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override {
    ResourceWithProvider::configure();
    search_path_ = declared("path").is_undef() ? std::nullopt : std::optional(join(strings_of(declared("path")), ":"));
    directory_ = optional_path(*this, "cwd").value_or("");
    log_output_ = choice(*this, "logoutput");
    refresh_only_ = choice(*this, "refreshonly") == "true";
    time_limit_ = std::max(seconds_attribute(*this, "timeout"), 0.0);
    tries_ = whole_number(*this, "tries");
    pause_ = seconds_attribute(*this, "try_sleep");
    if (pause_ < 0) reject_value(*this, "try_sleep", "a number of seconds from 0 up");
    const Value mask = declared("umask");
    umask_ = mask.is_string() ? numeric_mode(mask.as_string()) : std::nullopt;
    if (!umask_ && !mask.is_undef()) reject_value(*this, "umask", "an octal string such as '022'");
    check_attributes();
    if (!awaits_deferred()) check_commands();
  }

  Value get(std::string_view name) override {
    if (name == "returns") {
      const Value given = declared(name);
      return Value::strings(
          strings_of(given.is_undef() ? Value::string(attribute_row(*this, name).default_value) : given));
    }
    if (name == "timeout") return Value::floating(time_limit_);
    if (name == "umask" && umask_) return Value::integer(*umask_);
    if (name == "path" && search_path_) return Value::strings(strings_of(split(*search_path_, ":"), std::identity()));
    return ResourceWithProvider::get(name);
  }

  CurrentState read() override;

  void refresh() override {
    if (!guards_allow()) return;
    if (declared("refresh").is_undef()) {
      run_main_command();
    } else {
      run_refresh_command();
    }
  }

  void run_main_command() {
    ProcessResult result;
    bool succeeded = false;
    for (int64_t attempt = 1; attempt <= tries_ && !succeeded && (attempt == 1 || !stop_requested()); ++attempt) {
      if (attempt > 1) pause_for(pause_);
      result = execute(get("command"));
      if (result.timed_out) throw timeout_error();
      succeeded = is_accepted(result);
    }
    if (log_output_ == "true" && succeeded) show_output(log_level(), result, "returns");
    if (!succeeded) fail_command(get("command"), result);
  }

 private:
  static Error timeout_error() { return {"exec-timeout", "Command exceeded timeout"}; }

  /// Puppet ignores its status. `returns` is written for the main command, so 0 is a success whatever it lists.
  void run_refresh_command() {
    const ProcessResult result = execute(declared("refresh"));
    if (result.timed_out) throw timeout_error();
    if (!result.succeeded() && !is_accepted(result)) fail_command(declared("refresh"), result);
  }

  bool is_accepted(const ProcessResult& result) {
    return result.signal == 0 && contains(strings_of(get("returns")), std::to_string(result.status));
  }

  [[noreturn]] void fail_command(const Value& command, const ProcessResult& result) {
    if (log_output_ != "false") show_output(log_level(), result, "returns");
    const std::string outcome = result.signal != 0
                                    ? fmt::format("was killed by signal {}, and so did not return", result.signal)
                                    : fmt::format("returned {} instead of", result.status);
    throw Error("exec-failed", "{} {} one of [{}]", shown(command), outcome, join(strings_of(get("returns")), ","));
  }

  /// One secret command makes all of them secret, since they tend to share it.
  bool secret() const {
    return is_sensitive("command") || is_sensitive("unless") || is_sensitive("onlyif") || is_sensitive("refresh");
  }
  std::string shown(const Value& command) const {
    return secret() ? "[command redacted]" : fmt::format("'{}'", ruby_to_s(command));
  }
  bool uses_shell() { return provider()->name() == "shell"; }

  void check_attributes() const {
    for (const std::string& path : strings_of(declared("creates"))) {
      if (!path.starts_with('/')) reject_value(*this, "creates", "fully qualified paths");
    }
    for (const std::string& setting : strings_of(declared("environment"))) {
      const size_t equals = setting.find('=');
      if (equals == std::string::npos || equals == 0 || !is_word(setting[equals - 1])) {
        reject_value(*this, "environment", "settings of the form NAME=value");
      }
    }
    const bool lacks_root = run().host().target == Host::Target::ThisMachine && geteuid() != 0;
    if (const Value user = declared("user"); !user.is_undef() && lacks_root && resolve_uid(user) != geteuid()) {
      reject(*this, "user", "Only root can execute commands as other users");
    }
  }

  void check_commands() {
    check_command("command", get("command"));
    if (!declared("refresh").is_undef()) check_command("refresh", declared("refresh"));
    for (const std::string_view guard : {"onlyif", "unless"}) {
      for (const Value& command : guard_commands(declared(guard))) check_command(guard, command);
    }
  }

  void check_command(std::string_view attribute, const Value& command) {
    if ((!command.is_string() && !command.is_array()) || items_of(command).empty()) {
      reject_value(*this, attribute, "a string or an array of strings");
    }
    if (module_provider() != nullptr) {
      if (module_has("validatecmd")) ask_module("validatecmd", {command});
    } else if (!uses_shell() && !search_path_ && !program_of(command).starts_with('/')) {
      reject(*this, attribute,
             shown(Value::string(program_of(command))) +
                 " is not qualified and no path was specified. Give its full path, or set 'path'");
    }
  }

  bool guards_allow() {
    const std::vector<std::string> results = strings_of(declared("creates"));
    return std::none_of(results.begin(), results.end(), path_exists) && guard_allows("unless", false) &&
           guard_allows("onlyif", true);
  }

  bool guard_allows(std::string_view guard, bool must_succeed) {
    for (const Value& command : guard_commands(declared(guard))) {
      const ProcessResult result = execute(command, true);
      show_output(log::Level::Debug, result, guard);
      if (result.timed_out) throw Error("exec-timeout", "Check {} exceeded timeout", shown(command));
      if (result.succeeded() != must_succeed) return false;
    }
    return true;
  }

  void show_output(log::Level level, const ProcessResult& result, std::string_view attribute) const {
    if (!log::enabled(level)) return;
    const std::string output = secret() ? "[output redacted]" : redact(result.output);
    for (const std::string_view line : output_lines(output)) log(level, std::string(line), attribute);
  }

  ProcessResult execute(const Value& command, bool is_guard = false) {
    log(log::Level::Debug, fmt::format("Executing {}{}", is_guard ? "check " : "", shown(command)));
    if (module_provider() != nullptr) return execute_in_module(command, is_guard);
    std::vector<std::string> arguments = strings_of(command);
    if (uses_shell()) {
      arguments.insert(arguments.begin(), {"/bin/sh", "-c"});
    } else {
      const std::string program = program_of(command);
      require_program(program, search_path_.value_or(""), shown(Value::string(program)));
      if (arguments.size() == 1) arguments = command_arguments(arguments.front());
    }
    if (!directory_.empty() && !is_directory(directory_)) {
      throw Error("exec-no-directory", "Working directory {} does not exist", directory_);
    }
    ProcessResult result;
    try {
      result = run_process(arguments, process_options());
    } catch (const Error& error) {
      // As in Puppet this is an ordinary failure, so a guard may name a user that no-op mode has not created.
      return {.status = 1, .output = error.message()};
    }
    if (result.status != kCommandNotFound) return result;
    throw Error("exec-not-found", "{}", secret() ? "[output redacted]" : trim(result.output));
  }

  ProcessResult execute_in_module(const Value& command, bool is_guard) {
    const Array answer = items_of(ask_module("run", {command, Value::boolean(is_guard)}));
    const std::optional<int64_t> status = answer.size() == 2 ? integer_in(answer.back()) : std::nullopt;
    if (!status) throw Error("exec-provider-faulty", "provider {} gave no exit status", provider()->name().view());
    return {.status = static_cast<int>(*status), .output = excerpt_of(ruby_to_s(answer.front()))};
  }

  ProcessOptions process_options() const {
    ProcessOptions options = command_options();
    options.directory = directory_;
    options.umask = umask_;
    options.time_limit = time_limit_;
    if (search_path_) options.environment.emplace_back("PATH", search_path_);
    for (const std::string& setting : strings_of(declared("environment"))) {
      const size_t equals = setting.find('=');
      options.environment.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
    }
    set_identity(options, declared("user"), declared("group"));
    return options;
  }

  std::optional<std::string> search_path_;
  std::string directory_;
  std::string_view log_output_;
  bool refresh_only_ = false;
  double time_limit_ = 0;
  int64_t tries_ = 1;
  double pause_ = 0;
  std::optional<mode_t> umask_;
};

class ReturnsProperty final : public Property {
 public:
  ReturnsProperty(Exec& exec, bool due)
      : Property(exec, Symbol("returns"), due ? Value::string("notrun") : exec.get("returns"), exec.get("returns")),
        exec_(exec) {}

  bool managed() override { return !desired_.as_array().empty(); }
  void sync() override { exec_.run_main_command(); }
  std::string change_text() override { return "executed successfully"; }
  std::string event_name() override { return "executed_command"; }

 private:
  Exec& exec_;
};

CurrentState Exec::read() {
  CurrentState state;
  state.properties.push_back(std::make_unique<ReturnsProperty>(*this, !refresh_only_ && guards_allow()));
  return state;
}

}  // namespace

constexpr TypeFactory kExecType = make_type<Exec, TypeWithProviders>;

}  // namespace bunraku::engine
