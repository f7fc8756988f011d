#include "ruby/agent/command_callbacks.h"

#include <fcntl.h>

#include "catalog/placeholder.h"
#include "engine/attributes.h"
#include "engine/tools.h"
#include "ruby/callbacks.h"
#include "support/error.h"
#include "support/known_secrets.h"
#include "support/memory_file.h"
#include "support/output_excerpt.h"
#include "support/secret_command.h"
#include "value/secrets.h"

namespace bunraku::ruby {
namespace {

Value add_known_secrets(CallbackArguments given) {
  add_secrets(known_secrets(), given[0], true);
  return {};
}

/// Given the words for `exec` and whether they are sensitive: undef if they can be used as they are. Otherwise the
/// words to use, and a descriptor that the child must have as its 3 and that Ruby must close.
Value hide_secret_command(CallbackArguments given) {
  std::vector<std::string> arguments = engine::texts_of(given[0]);
  if (arguments.size() == 1) arguments = engine::command_arguments(arguments.front());
  if (!is_shell_command(arguments) || !(given[1].truthy() || shows_known_secret(arguments))) return {};
  const HiddenCommand hidden = hide_shell_command(arguments);
  const int script = fcntl(memory_file(hidden.script).get(), F_DUPFD_CLOEXEC, 0);
  if (script < 0) throw system_failure("store", "a command");
  return Value::array({Value::strings(hidden.arguments), Value::integer(script)});
}

constexpr NamedCallback kCommandCallbacks[] = {
    {"add_secrets", add_known_secrets},
    {"secrets?", [](CallbackArguments) { return Value::boolean(!known_secrets().empty()); }},
    {"secret_within?",
     [](CallbackArguments given) { return Value::boolean(known_secrets().found_in(given.string(0))); }},
    {"redact", [](CallbackArguments given) { return Value::string(known_secrets().redact(given.string(0))); }},
    {"placeholder?", [](CallbackArguments given) { return Value::boolean(holds_placeholder(given.string(0))); }},
    {"hide_secret_command", hide_secret_command},
    {"largest_output", [](CallbackArguments) { return Value::integer(kLargestOutput); }},
    {"output_excerpt", [](CallbackArguments given) { return Value::string(excerpt_of(given.string(0))); }},
};

}  // namespace

void define_command_callbacks() { define_callbacks(kCommandCallbacks); }

}  // namespace bunraku::ruby
