#include "ruby/failures.h"

#include <exception>

#include "compiler/call.h"
#include "compiler/puppet_wording.h"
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
  return plugin().call(find_constant("Bunraku::Failures"), intern(method), arguments.size(), arguments.begin());
}

/// The class of the exception that Puppet raises where we throw `error`.
std::string_view ruby_class_of(const Error& error) {
  static constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
      {errors::kBadArguments, "ArgumentError"},
      {errors::kDeferredUnresolved, "Bunraku::Failures::Unresolved"},
      {errors::kHieraNotFound, "Puppet::DataBinding::LookupError"},
      {errors::kRubyArgument, "ArgumentError"},
      {errors::kTypeMismatch, "Puppet::Pops::Types::TypeAssertionError"},
      {errors::kUnknownFunction, "ArgumentError"},
  };
  for (const auto& [name, ruby_class] : kClasses) {
    if (error.name() == name) return ruby_class;
  }
  return "Puppet::PreformattedError";
}

RubyOutcome park_as(RubyHandle exception, std::string_view ruby_class, std::string_view message) {
  const Pinned parked(wrap_native(Value::make<ParkedException>()));
  const RubyOutcome made = ask_failures("park", {parked, exception, new_string(ruby_class), new_string(message)});
  return {made.value, made.state == kRubyReturned ? kRubyRaised : made.state};
}

/// Raises `original` again only if nothing that Puppet would wrap it in lies between.
RubyOutcome park_as_puppet(RubyHandle original, Error& error) {
  const PuppetException exception = puppet_exception(error);
  attach_exception(error, exception);
  const RubyOutcome kept =
      ask_failures("unless_changed", {original, new_string(exception.ruby_class), new_string(exception.message)});
  return park_as(kept.state == kRubyReturned ? kept.value : original, exception.ruby_class, exception.message);
}

void attach_identity(Error& error, RubyHandle exception) {
  const RubyOutcome identified = ask_failures("identify", {exception});
  if (identified.state != kRubyReturned) return;
  const Pinned identity(identified.value);
  const std::vector<RubyHandle> parts = parts_of(identity);
  attach_exception(error, {std::string(string_bytes(parts.at(0))), std::string(string_bytes(parts.at(1)))});
}

/// `report` is what Bunraku::Failures.describe gives: the message, and then each note with its file and line.
Error error_from_report(RubyHandle report) {
  const std::vector<RubyHandle> parts = parts_of(report);
  Error error("ruby-exception", "{}", string_bytes(parts.at(0)));
  for (size_t i = 1; i + 2 < parts.size(); i += 3) {
    const auto line = static_cast<int>(plugin().integer(parts[i + 2]));
    const Location location = line == 0 ? Location() : location_at_line(string_bytes(parts[i + 1]), line);
    error.note(std::string(string_bytes(parts[i])), location);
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
  Error error = error_from_report(report);
  if (uses_puppet_wording()) attach_identity(error, outcome.value);
  throw Exception(std::move(error), exception);
}

RubyOutcome park_current_exception() noexcept {
  const RubyHandle none = plugin().nil;
  try {
    throw;
  } catch (const RubyJump& jump) {
    return {none, jump.tag};
  } catch (Exception& exception) {
    const RubyHandle original = Object::from(exception.object())->handle();
    if (exception.name() == kUndescribed) return {original, kRubyRaised};
    if (uses_puppet_wording()) return park_as_puppet(original, exception);
    return park_as(original, ruby_class_of(exception), exception.message());
  } catch (Error& error) {
    if (uses_puppet_wording()) return park_as_puppet(none, error);
    return park_as(none, ruby_class_of(error), error.summary());
  } catch (const BreakJump&) {
    return park_as(none, "StopIteration", "break() left the iteration");
  } catch (...) {
    return park_as(none, "Bunraku::Failures::Unwind", "the evaluator is leaving this call");
  }
}

}  // namespace bunraku::ruby
