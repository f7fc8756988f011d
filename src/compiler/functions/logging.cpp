// Logging, and `fail`.
#include "compiler/functions/helpers.h"
#include "compiler/scope.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

template <log::Level Level>
Value log_arguments(Call& call) {
  if (!log::enabled(Level)) return {};
  log::write({.level = Level, .source = call.scope.label(), .message = join(strings_of(call.arguments, display), " ")});
  return {};
}

Value fail_with_arguments(Call& call) {
  throw Error("fail", "{}", join(strings_of(legacy_arguments(call.arguments), ruby_to_s), " "));
}

constexpr Builtin kLoggingBuiltins[] = {
    {"debug", "Any *$values", log_arguments<log::Level::Debug>, "Logs a message at the level debug."},
    {"info", "Any *$values", log_arguments<log::Level::Info>, "Logs a message at the level info."},
    {"notice", "Any *$values", log_arguments<log::Level::Notice>, "Logs a message at the level notice."},
    {"warning", "Any *$values", log_arguments<log::Level::Warning>, "Logs a message at the level warning."},
    {"err", "Any *$values", log_arguments<log::Level::Err>, "Logs a message at the level err, and carries on."},
    {"alert", "Any *$values", log_arguments<log::Level::Alert>, "Logs a message at the level alert."},
    {"emerg", "Any *$values", log_arguments<log::Level::Emerg>, "Logs a message at the level emerg."},
    {"crit", "Any *$values", log_arguments<log::Level::Crit>, "Logs a message at the level crit."},
    {"fail", "Any *$values", fail_with_arguments, "Stops the compile with a message."},
};

}  // namespace

std::span<const Builtin> logging_builtins() { return kLoggingBuiltins; }

}  // namespace bunraku
