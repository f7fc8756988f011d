#include "ruby/failures.h"

#include <exception>

#include "compiler/call.h"
#include "ruby/runtime.h"
#include "ruby/vm.h"

namespace bunraku::ruby {
namespace {

/// Mostly because Ruby's stack is full, so a caller further out may do better.
constexpr const char* kUndescribed = "ruby-exception-undescribed";

/// A Ruby `throw`, `break` or `return` whose target lies beyond some of our frames.
struct RubyJump {
  int tag;
};

class ParkedException final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  Kind kind() const override { return kKind; }
  std::string to_string() const override { return "a parked exception"; }
  [[noreturn]] void rethrow() const { std::rethrow_exception(exception_); }

 private:
  std::exception_ptr exception_ = std::current_exception();
};

/// Calls Bunraku::Failures. A failure here is returned as it is, since translating it might fail in the same way.
RubyOutcome ask_failures(std::string_view method, std::initializer_list<RubyHandle> arguments) {
  const RubyPlugin& ruby = plugin();
  const Pinned list(ruby.new_array(arguments.size()));
  for (const RubyHandle argument : arguments) ruby.push(list, argument);
  return ruby.call(find_constant("Bunraku::Failures"), intern(method), list);
}

RubyOutcome park_as(RubyHandle exception, std::string_view name, std::string_view message) {
  const Pinned parked(wrap_native(Value::make<ParkedException>()));
  const RubyOutcome made = ask_failures("park", {parked, exception, new_string(name), new_string(message)});
  return {made.value, made.state == kRubyReturned ? kRubyRaised : made.state};
}

/// `report` is what Bunraku::Failures.describe gives: the message, and then each note with its file and line.
Error error_from_report(RubyHandle report) {
  const std::vector<RubyHandle> parts = parts_of(report);
  Error error("ruby-exception", "{}", string_bytes(parts.at(0)));
  for (size_t i = 1; i + 2 < parts.size(); i += 3) {
    const auto line = static_cast<int>(plugin().integer(parts[i + 2]));
    const Location place = line == 0 ? Location() : location_at_line(string_bytes(parts[i + 1]), line);
    error.note(std::string(string_bytes(parts[i])), place);
  }
  return error;
}

}  // namespace

void throw_failure(RubyOutcome outcome) {
  if (outcome.state != kRubyRaised) throw RubyJump{outcome.state};
  const Value exception = Value::make<Object>(outcome.value);
  const RubyOutcome described = ask_failures("describe", {outcome.value});
  if (described.state != kRubyReturned) {
    throw Exception(Error(kUndescribed, "Ruby raised an exception that has no readable message"), exception);
  }
  const Pinned report(described.value);
  if (plugin().shape(report) == kRubyNative) unwrap_native(report).as<ParkedException>().rethrow();
  throw Exception(error_from_report(report), exception);
}

RubyOutcome park_current_exception() noexcept {
  const RubyHandle none = plugin().nil;
  try {
    throw;
  } catch (const RubyJump& jump) {
    return {none, jump.tag};
  } catch (const Exception& exception) {
    const RubyHandle original = Object::from(exception.object())->handle();
    if (exception.name() == kUndescribed) return {original, kRubyRaised};
    return park_as(original, exception.name(), exception.message());
  } catch (const Error& error) {
    return park_as(none, error.name(), error.summary());
  } catch (const BreakJump&) {
    return park_as(none, "break", "break() left the iteration");
  } catch (...) {
    return park_as(none, "jump", "the evaluator is leaving this call");
  }
}

}  // namespace bunraku::ruby
