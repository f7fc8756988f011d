#include "ruby/backends.h"

#include <span>

#include "hiera/context.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"

namespace bunraku::ruby {
namespace {

/// A lookup copies what it gives a backend and what it gets back, so twins would only be work.
RubyHandle backend_arguments(const Call& call, bool direct) {
  if (!direct) return to_ruby_array(call.arguments);
  const Twins::Use copying = Twins::suspend();
  return to_ruby_array(call.arguments);
}

Value backend_result(RubyHandle result, bool direct) {
  if (!direct) return from_ruby(result);
  const Twins::Use copying = Twins::suspend();
  return from_ruby(result);
}

/// The context, the method's name, a proc or nil, and the method's arguments.
RubyHandle call_lookup_context(std::span<const RubyHandle> given) {
  const std::string name(string_argument(given, 1));
  const Twins::Use copying = Twins::suspend();
  const Value handle = from_ruby(given[0]);
  const hiera::LookupContext* context = hiera::LookupContext::from(handle);
  if (context == nullptr || given.size() < 3) throw Error(errors::kRubyArgument, "this is no lookup context");
  const Array arguments = from_ruby(given.subspan(3));
  const auto forward = [&](std::span<const Value> values) {
    return call(Value::make<Object>(given[2]), "call", values);
  };
  const hiera::ContextBlock block{.call = forward, .parameters = 2};
  return to_ruby(context->call_method(name, arguments, given[2] != plugin().nil ? &block : nullptr));
}

}  // namespace

bool is_backend_call(const Call& call) {
  return call.size() > 0 && hiera::LookupContext::from(call.arguments.back()) != nullptr;
}

std::optional<Value> call_backend(const Call& call, RubyHandle function, RubyHandle overload) {
  const hiera::LookupContext& context = *hiera::LookupContext::from(call.arguments.back());
  const bool direct = context.is_direct(call.arguments);
  const Session::RubyCall ruby_call(call);
  const Pinned arguments(backend_arguments(call, direct));
  const Pinned result(invoke(find_constant("Bunraku::Calls"), "backend",
                             {function, overload, ruby_call.scope(), arguments, ruby_call.block()}));
  if (result != find_constant("Bunraku::Calls::NOT_FOUND")) return backend_result(result, direct);
  context.report_miss(call.arguments);
  return std::nullopt;
}

void define_backend_callbacks() { define_raw_callback("call_lookup_context", call_lookup_context); }

}  // namespace bunraku::ruby
