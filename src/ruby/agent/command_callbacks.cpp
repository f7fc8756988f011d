// What Ruby needs to run commands as the engine does: the known secrets, and the limits on output.

#include "catalog/parameter_values.h"
#include "catalog/placeholder.h"
#include "engine/report.h"
#include "engine/tools.h"
#include "engine/types/account_database.h"
#include "engine/types/service/service_provider.h"
#include "ruby/agent/bridge.h"
#include "ruby/callbacks.h"
#include "ruby/vm.h"
#include "support/error.h"
#include "support/output_excerpt.h"
#include "support/redactor.h"
#include "support/secret_command.h"
#include "support/text.h"
#include "value/display.h"
#include "value/secrets.h"

namespace bunraku::ruby {
namespace {

ProcessResult run_for_ruby(std::vector<std::string> arguments, const Value& settings) {
  const Stream errors = settings.get("show_errors").truthy() ? Stream::Inherit : Stream::Discard;
  ProcessOptions options{.directory = settings.get("cwd").string_or(),
                         .input_descriptor = static_cast<int>(settings.get("input").integer_or(-1)),
                         .time_limit = static_cast<double>(settings.get("timeout").integer_or(0)),
                         .output = settings.get("squelch").truthy() ? Stream::Discard : Stream::Capture,
                         .errors = settings.get("combine").truthy() ? Stream::Combine : errors,
                         // Lets Ruby's other threads run, among them the one with which Timeout interrupts this wait.
                         .while_waiting = [] { call(constant("Thread"), "pass"); }};
  for (const auto& [name, value] : settings.get("environment").hash_or_empty())
    options.environment.emplace_back(ruby_to_s(name),
                                     value.is_undef() ? std::nullopt : std::optional(ruby_to_s(value)));
  engine::set_identity(options, settings.get("uid"), settings.get("gid"));
  if (arguments.size() == 1 && !trim(arguments.front()).empty()) {
    arguments = engine::command_arguments(arguments.front());
    // For a command line, Ruby calls its shell "sh".
    if (arguments.size() == 3 && is_shell_command(arguments)) arguments.emplace_back("sh");
  }
  if (!settings.get("sensitive").truthy() || !is_shell_command(arguments)) return run_process(arguments, options);
  HiddenCommand hidden = hide_shell_command(arguments);
  options.extra_input = std::move(hidden.script);
  return run_process(hidden.arguments, options);
}

/// Given the words and the settings that Bunraku::Agent::Command describes: the output, the status as `wait` gives it,
/// and whether the time ran out; or only a string, if the output is too large. A program that cannot start fails with
/// status 1, and the reason is its output.
Value run_command(CallbackArguments given) {
  if (given.array(0).empty()) throw Error(errors::kRubyArgument, "Ruby code gave a command with no words");
  ProcessResult result{.status = 1};
  try {
    result = run_for_ruby(strings_of(given[0]), given[1]);
  } catch (const Exception&) {
    throw;
  } catch (const Error& error) {
    if (error.name() == errors::kOutputTooLarge)
      return Value::string(fmt::format("larger than {} MiB", kLargestOutput >> 20));
    result.output = error.message() + "\n";
  }
  return Value::array({Value::string(result.output),
                       Value::integer(result.signal != 0 ? result.signal : result.status << 8),
                       Value::boolean(result.timed_out)});
}

Value process_matching(CallbackArguments given) {
  const std::optional<pid_t> found = engine::find_process(given.string(0));
  return found ? Value::integer(*found) : Value();
}

constexpr NamedCallback kCommandCallbacks[] = {
    {"add_secrets", [](CallbackArguments given) { add_secrets(known_secrets(), given[0], true); }},
    {"secrets?", [](CallbackArguments) { return Value::boolean(!known_secrets().empty()); }},
    {"secret_within?",
     [](CallbackArguments given) { return Value::boolean(known_secrets().found_in(given.string(0))); }},
    {"redact", [](CallbackArguments given) { return Value::string(known_secrets().redact(given.string(0))); }},
    {"placeholder?", [](CallbackArguments given) { return Value::boolean(holds_placeholder(given.string(0))); }},
    {"summary_table",
     [](CallbackArguments given) {
       return Value::string(engine::summary_table(given.expect(0, Kind::Hash, "a Hash")));
     }},
    {"detailed_exit_status",
     [](CallbackArguments given) {
       return Value::integer(engine::detailed_exit_status(given[0].truthy(), given[1].truthy()));
     }},
    {"run_command", run_command},
    {"find_process", process_matching},
    {"output_excerpt", [](CallbackArguments given) { return Value::string(excerpt_of(given.string(0))); }},
};

}  // namespace

void define_command_callbacks() { define_callbacks(kCommandCallbacks); }

}  // namespace bunraku::ruby
