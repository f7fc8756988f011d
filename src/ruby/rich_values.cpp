#include "ruby/rich_values.h"

#include "compiler/provenance.h"
#include "hiera/context.h"
#include "ruby/callbacks.h"
#include "ruby/conversion.h"
#include "ruby/runtime.h"
#include "ruby/session.h"
#include "ruby/vm.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/object.h"
#include "value/regexp.h"
#include "value/semver.h"
#include "value/sensitive.h"
#include "value/time.h"
#include "value/uri.h"
#include "value/yaml.h"

namespace bunraku::ruby {
namespace {

RubyHandle build(std::string_view method, std::initializer_list<RubyHandle> parts) {
  return invoke(find_constant("Bunraku::Values"), method, parts);
}

RubyHandle time_to_ruby(std::string_view method, const TimeValue& time) {
  const int64_t seconds = time.whole_seconds();
  const auto fraction = static_cast<int64_t>(time.nanoseconds() - (seconds * kNanosecondsPerSecond));
  return build(method, {plugin().new_integer(seconds), plugin().new_integer(fraction)});
}

RubyHandle reference_to_ruby(const Type& type) {
  const std::string_view title = type.title().is_string() ? type.title().as_string() : "";
  return build("reference", {new_string(type.resource_type()), new_string(title)});
}

/// The NAME in Puppet's class PNAMEType.
std::string_view ruby_sort_name(const Type& type) {
  switch (type.sort()) {
    case Sort::Alias: return "TypeAlias";
    case Sort::Object: return "Object";
    case Sort::TypeSet: return "TypeSet";
    case Sort::Reference: return "TypeReference";
    default: return types::plain(type.sort())->name();
  }
}

RubyHandle type_to_ruby(const Value& value) {
  const Type& type = value.as<Type>();
  if (type.is_plain_reference()) return reference_to_ruby(type);
  return build("type", {new_string(ruby_sort_name(type)), wrap_native(value)});
}

RubyHandle object_to_ruby(const Value& value) {
  const Value& peer = value.as<bunraku::Object>().peer();
  return peer.is_undef() ? build("object", {wrap_native(value)}) : to_ruby(peer);
}

RubyHandle runtime_to_ruby(const Value& value) {
  if (const Object* object = Object::from(value)) return object->handle();
  if (YamlSymbol::from(value) != nullptr) return intern(value.as_rich().to_string());
  if (hiera::LookupContext::from(value) != nullptr) return build("lookup_context", {wrap_native(value)});
  return wrap_native(value);
}

Nanoseconds nanoseconds_in(CallbackArguments form) {
  return (form.integer(1) * kNanosecondsPerSecond) + form.integer(2);
}

Value reference_from_form(CallbackArguments form) {
  if (form.string(1) == "Class") return types::class_reference(ascii_lower(form.string(2)))->as_plain_reference();
  return types::resource(form.string(1), Value::string(form.string(2)))->as_plain_reference();
}

/// The type, and the values of its stored attributes.
Value object_from_form(CallbackArguments form, RubyHandle object) {
  const auto& type = static_cast<const ObjectType&>(form.type(1).resolved());
  return Value::make<bunraku::Object>(&type, form.array(2), Value::make<Object>(object));
}

/// `form` is a tag and the parts of a value, as `native_form` gives them.
Value from_form(CallbackArguments form, RubyHandle object) {
  const std::string_view tag = form.string(0);
  if (tag == "value") return form[1];
  if (tag == "sensitive") return Value::make<Sensitive>(form[1]);
  if (tag == "regexp") return Value::make<Regexp>(form.string(1), static_cast<unsigned>(form.integer(2)));
  if (tag == "binary") return Value::make<Binary>(std::string(form.string(1)));
  if (tag == "reference") return reference_from_form(form);
  if (tag == "timespan") return Value::make<Timespan>(nanoseconds_in(form));
  if (tag == "timestamp") return Value::make<Timestamp>(nanoseconds_in(form));
  if (tag == "semver") return SemVer::parse(form.string(1));
  if (tag == "uri") return Uri::parse(form.string(1));
  assert(tag == "object");
  return object_from_form(form, object);
}

RubyHandle sensitive_to_ruby(const Value& contents) {
  const Session* session = Session::active();
  if (Provenance* provenance = session != nullptr ? session->compiler().node().provenance : nullptr)
    provenance->secret_opened(contents);
  return build("sensitive", {to_ruby(contents)});
}

}  // namespace

RubyHandle rich_to_ruby(const Value& value) {
  switch (value.kind()) {
    case Kind::Regexp: {
      const auto& regexp = value.as<Regexp>();
      return invoke(find_constant("Regexp"), "new",
                    {new_string(regexp.source()), plugin().new_integer(regexp.flags())});
    }
    case Kind::Type: return type_to_ruby(value);
    case Kind::Sensitive: return sensitive_to_ruby(value.as<Sensitive>().unwrap());
    case Kind::Binary: return build("binary", {new_string(value.as<Binary>().bytes())});
    case Kind::Timespan: return time_to_ruby("timespan", value.as<Timespan>());
    case Kind::Timestamp: return time_to_ruby("timestamp", value.as<Timestamp>());
    case Kind::SemVer: return build("semver", {new_string(value.as_rich().to_string())});
    case Kind::SemVerRange: return build("semver_range", {wrap_native(value)});
    case Kind::Uri: return build("uri", {new_string(value.as_rich().to_string())});
    case Kind::Object: return object_to_ruby(value);
    case Kind::Iterator: return build("iterator", {wrap_native(value)});
    default: return runtime_to_ruby(value);
  }
}

RubyHandle rich_to_legacy(const Value& value) {
  switch (value.kind()) {
    case Kind::Regexp: return new_string(value.as<Regexp>().literal());
    case Kind::Binary:
    case Kind::Timespan:
    case Kind::Timestamp:
    case Kind::SemVer:
    case Kind::SemVerRange: return new_string(value.as_rich().to_string());
    case Kind::Iterator:
      throw Error("iterator-in-legacy-function", "a function of the 3.x API cannot take an Iterator")
          .note("turn it into an array first, with Array(...)");
    case Kind::Type: {
      const Type& type = value.as<Type>();
      return type.is(Sort::Resource) || type.is(Sort::Class) ? reference_to_ruby(type) : type_to_ruby(value);
    }
    default: return rich_to_ruby(value);
  }
}

Value rich_from_ruby(RubyHandle object) {
  if (plugin().shape(object) == kRubySymbol) {
    if (object == intern("undef")) return {};
    return object == intern("default") ? Value::default_value() : Value::make<Object>(object);
  }
  const Pinned form(build("native_form", {object}));
  if (form == plugin().nil) return Value::make<Object>(object);
  return from_form(CallbackArguments(from_ruby(parts_of(form))), object);
}

}  // namespace bunraku::ruby
