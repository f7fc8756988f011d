// Built-in functions that ask about types, or make values of them.

#include "catalog/schema.h"
#include "compiler/compiler.h"
#include "compiler/functions/helpers.h"
#include "compiler/provenance.h"
#include "support/text.h"
#include "syntax/type_expression.h"
#include "value/conversion.h"
#include "value/object.h"
#include "value/sensitive.h"
#include "value/time.h"
#include "value/types/mismatch_in_puppet.h"
#include "value/uri.h"

namespace bunraku {
namespace {

/// `Type('...')` sees no aliases, and of the resource types only Puppet's own.
class CoreTypesOnly final : public TypeResolver {
 public:
  TypeRef find_type(std::string_view name) override {
    return find_core_schema(ascii_lower(name)) != nullptr ? types::resource(name) : TypeRef();
  }
  TypeRef parse(std::string_view text) override { return parse_type(text, this); }
};

Value construct(const Call& call, const Value& type, Arguments arguments) {
  CoreTypesOnly resolver;
  Value made = new_instance(type.as<Type>(), arguments, &resolver);
  const auto* uri = made.get_if<Uri>();
  if (uri == nullptr || uri->parts().host != "" || uri->parts().scheme == "file" || follows_puppet_8(call)) return made;
  // Puppet 7's Ruby drops an empty host, and makes puppet:/a of puppet:///a.
  Uri::Parts parts = uri->parts();
  parts.host.reset();
  return Value::make<Uri>(std::move(parts));
}

Value create_value(Call& call) {
  const auto& type = call.arg(0).as<Type>();
  // Puppet does not call the block for a value that needs no conversion.
  if (call.size() == 2 && !type.is(Sort::Init) && type.instance(call.arg(1))) return call.arg(1);
  return through_block(call, construct(call, call.arg(0), call.arguments.subspan(1)));
}

Value convert_value(Call& call) {
  Array arguments(call.arguments.begin(), call.arguments.end());
  arguments.erase(arguments.begin() + 1);
  return through_block(call, construct(call, call.arg(1), arguments));
}

Value type_of_value(Call& call) {
  if (call.arg(1) == "reduced") return infer_reduced(call.arg(0));
  return call.arg(1) == "generalized" ? infer_generalized(call.arg(0)) : infer_detailed(call.arg(0));
}

Value assert_type(Call& call) {
  const TypeRef type =
      call.arg(0).is_string() ? call.compiler().loader().parse(call.string(0)) : &call.arg(0).as<Type>();
  const Value& value = call.arg(1);
  if (type->instance(value)) return value;
  if (call.block != nullptr) return (*call.block)({type, infer_detailed(value)});
  throw worded(Error(errors::kTypeMismatch, "assert_type(): {}", describe_mismatch(*type, value)),
               [&] { return types::failed_assertion("assert_type():", *type, value); });
}

Value unwrap_value(Call& call) {
  const auto* secret = call.arg(0).get_if<Sensitive>();
  Provenance* provenance = call.compiler().node().provenance;
  if (secret != nullptr && provenance != nullptr) provenance->secret_opened(secret->unwrap());
  return through_block(call, secret != nullptr ? secret->unwrap() : call.arg(0));
}

Value format_timespan(Call& call) { return Value::string(call.arg(0).as<Timespan>().format(call.string(1))); }

Value format_timestamp(Call& call) {
  return Value::string(call.arg(0).as<Timestamp>().format(call.string(1), call.has(2) ? call.string(2) : ""));
}

Value format_present_time(Call& call) {
  warn_deprecated(call, "without a time is deprecated: write Timestamp().strftime(FORMAT)");
  return Value::string(Timestamp::now().as<Timestamp>().format(call.string(0), call.has(1) ? call.string(1) : ""));
}

const ObjectType& annotation_type(const Call& call, const Value& type) {
  if (const ObjectType* object = as_object_type(type.as<Type>())) return *object;
  throw bad_argument(call, "expects an Annotation type");
}

/// The annotation of one type on one value, which lasts for the compile.
class AnnotationSlot {
 public:
  AnnotationSlot(const Call& call, const Value& type, const Value& target)
      : all_(call.compiler().annotations), type_(annotation_type(call, type)), target_(target) {
    if (target.identity() == nullptr) throw bad_argument(call, "cannot annotate a number, a Boolean, undef or default");
    // Equal values are annotated apart. The key holds the value, so that no other can take its address.
    key_ = Value::array({Value::integer(reinterpret_cast<intptr_t>(target.identity())), type, target});
  }

  Value get() const { return all_.get(key_); }

  /// What the definition of the annotated Object type says.
  Value declared() const {
    const auto* type = target_.get_if<Type>();
    if (type == nullptr || !type->is(Sort::Object)) return {};
    const Value& annotations = static_cast<const ObjectType&>(*type).declaration().annotations;
    return annotations.is_hash() ? annotations.as_hash().get(TypeRef(&type_)) : Value();
  }

  /// Undef clears it.
  Value set(const Value& attributes) {
    if (!attributes.is_undef()) assert_instance(*types::plain(Sort::Hash), attributes, "an annotation");
    Value annotation = attributes.is_undef() ? attributes : type_.instantiate(attributes.as_hash());
    all_.set(key_, annotation);
    return annotation;
  }

 private:
  Hash& all_;
  const ObjectType& type_;
  const Value& target_;
  Value key_;
};

Value read_annotation(Call& call) {
  AnnotationSlot slot(call, call.arg(0), call.arg(1));
  if (!slot.get().is_undef()) return slot.get();
  return slot.set(slot.declared().is_undef() && call.block != nullptr ? (*call.block)({}) : slot.declared());
}

Value write_annotation(Call& call) {
  AnnotationSlot slot(call, call.arg(0), call.arg(1));
  if (!slot.declared().is_undef())
    throw bad_argument(call, "cannot change an annotation that a type's definition declares");
  if (call.arg(2).is_hash()) return slot.set(call.arg(2));
  Value previous = slot.get();
  slot.set({});
  return previous;
}

Value add_annotations(Call& call) {
  for (const Hash::Entry& entry : call.hash(2)) {
    AnnotationSlot slot(call, entry.key, call.arg(1));
    if (slot.get().is_undef()) slot.set(slot.declared().is_undef() ? entry.value : slot.declared());
  }
  return call.arg(1);
}

constexpr Builtin kTypeBuiltins[] = {
    {"new", "Type $type, Any *$arguments, Callable &$block?", create_value,
     "Makes a value of a type from the arguments."},
    {"convert_to", "Any $value, Type $type, Any *$arguments, Callable[1, 1] &$block?", convert_value,
     "Makes a value of a type from another value."},
    {"type", "Any $value, Enum[detailed, reduced, generalized] $fidelity?", type_of_value, "The type of a value."},
    {"assert_type", "Variant[Type, String] $type, Any $value, Callable[Type, Type] &$block?", assert_type,
     "Gives the value if it is of the type; otherwise fails, or asks the block."},
    {"unwrap", "Any $value, Callable &$block?", unwrap_value, "What a Sensitive value holds."},
    {"strftime", "Timespan $time, String $format", format_timespan, "Writes a Timespan or a Timestamp in a format."},
    {"strftime", "Timestamp $time, String $format, String $zone?", format_timestamp},
    {"strftime", "String $format, String $zone?", format_present_time},
    {"annotate", "Type[Annotation] $type, Any $value, Callable[0, 0] &$block?", read_annotation,
     "Reads, sets or clears an annotation on a value."},
    {"annotate", "Type[Annotation] $type, Any $value, Variant[Enum[clear], Hash[Pcore::MemberName, Any]] $attributes",
     write_annotation},
    {"annotate", "Type[Pcore] $type, Any $value, Hash[Type[Annotation], Hash[Pcore::MemberName, Any]] $annotations",
     add_annotations},
};

}  // namespace

std::span<const Builtin> type_builtins() { return kTypeBuiltins; }

}  // namespace bunraku
