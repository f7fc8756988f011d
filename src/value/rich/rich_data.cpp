#include "value/rich_data.h"

#include <algorithm>

#include "support/digest.h"
#include "support/error.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "value/compare.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/rich/type_data.h"
#include "value/sensitive.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

constexpr std::string_view kTypeKey = "__ptype";
constexpr std::string_view kValueKey = "__pvalue";

bool has_plain_keys(const Hash& entries) {
  return std::ranges::all_of(entries,
                             [](const Hash::Entry& entry) { return entry.key.is_string() && entry.key != kTypeKey; });
}

Value tagged(std::string_view type, Value value) {
  return Value::hash({{kTypeKey, Value::string(type)}, {kValueKey, std::move(value)}});
}

/// The form of a hash whose keys JSON cannot hold.
template <class Convert>
Value tagged_pairs(const Hash& entries, const Convert& convert) {
  check_stack();
  Array flat;
  for (const auto& [key, value] : entries) flat.insert(flat.end(), {convert(key), convert(value)});
  return tagged("Hash", Value::array(std::move(flat)));
}

Value string_with_warning(const Value& value, std::string_view subject) {
  std::string text = value.is(Kind::Regexp) ? display(value) : ruby_to_s(value);
  log::warning(fmt::format("{} holds {}, which becomes the String '{}'", subject, a_type_label(value), text));
  return Value::string(text);
}

class RichDataWriter {
 public:
  explicit RichDataWriter(std::string_view subject) : subject_(subject) {}

  Value operator()(const Value& value) const {
    switch (value.kind()) {
      case Kind::Default: return Value::hash({{kTypeKey, Value::string("Default")}});
      case Kind::String:
        return is_byte_string(value) ? tagged("Binary", Value::string(base64_encode(value.as_string()))) : value;
      case Kind::Array: return convert_contents(value, *this);
      case Kind::Hash:
        return has_plain_keys(value.as_hash()) ? convert_contents(value, *this) : tagged_pairs(value.as_hash(), *this);
      case Kind::Sensitive: check_stack(); return tagged("Sensitive", (*this)(value.as<Sensitive>().unwrap()));
      case Kind::Type: return type(value.as<Type>());
      case Kind::Object: return object(value.as<Object>());
      case Kind::Iterator:
      case Kind::Runtime: return string_with_warning(value, subject_);
      default: return value.is_rich() ? tagged(type_name_of(value), Value::string(format_value(value))) : value;
    }
  }

 private:
  Value object(const Object& object) const {
    check_stack();
    const auto& members = object.type().stored();
    const Array& values = object.attributes();
    size_t count = members.size();
    while (count > 0 && members[count - 1]->value && ruby_equals(*members[count - 1]->value, values[count - 1]))
      --count;
    Hash form{{kTypeKey, Value::string(object.type().name())}};
    for (size_t i = 0; i < count; ++i) form.set(members[i]->name, (*this)(values[i]));
    return Value::hash(std::move(form));
  }

  Value type(const Type& type) const {
    if (type.is_plain_reference()) return Value::string(type.to_string());
    const types::Trail step{&type, nullptr, open_types_};
    if (step.repeats()) {
      throw Error("rich-data-recursive",
                  "{} holds the type {}, which refers to itself and so cannot be written as data", subject_,
                  type.name());
    }
    RichDataWriter inner = *this;
    inner.open_types_ = &step;
    Hash form = types::reflect(type);
    if (!type.is(Sort::Struct)) return convert_contents(Value::hash(std::move(form)), inner);
    const auto element = [&](const Value& member) { return convert_contents(member, inner); };
    return Value::hash(form.set("elements", convert_contents(form.get("elements"), element)));
  }

  std::string_view subject_;
  const types::Trail* open_types_ = nullptr;
};

class RichDataReader {
 public:
  explicit RichDataReader(TypeResolver* resolver) : resolver_(resolver) {}

  Value operator()(const Value& data) const {
    if (!data.is_container()) return data;
    const Value tag = data.get(kTypeKey);
    if (!tag.is_string() && !tag.is_hash()) return convert_contents(data, *this);
    check_stack();
    const Hash& form = data.as_hash();
    if (tag == "Default") return Value::default_value();
    if (tag == "Sensitive") return Value::make<Sensitive>((*this)(form.get(kValueKey)));
    if (tag == "Symbol") return Value::string(display(form.get(kValueKey)));
    if (tag == "Hash") return pairs(form.get(kValueKey));

    Hash attributes = form;
    attributes.erase(kTypeKey);
    const Value contents = (*this)(form.contains(kValueKey) ? form.get(kValueKey) : Value::hash(std::move(attributes)));
    if (tag.is_string() && tag.as_string().starts_with("Pcore::") && contents.is_hash()) {
      return types::unreflect(tag.as_string(), contents.as_hash(), resolver_);
    }
    return instance(*type_for(tag), contents);
  }

 private:
  Value pairs(const Value& flat) const {
    if (!flat.is_array() || flat.as_array().size() % 2 != 0)
      throw Error("rich-data-malformed", "a Hash in rich data needs keys and values in turn");
    Hash entries;
    for (size_t i = 0; i < flat.as_array().size(); i += 2)
      entries.set((*this)(flat.as_array()[i]), (*this)(flat.as_array()[i + 1]));
    return Value::hash(std::move(entries));
  }

  TypeRef type_for(const Value& tag) const {
    TypeRef type = tag.is_hash() ? TypeRef((*this)(tag).get_if<Type>()) : types::core(tag.as_string());
    if (!type && tag.is_string() && resolver_ != nullptr) type = resolver_->parse(tag.as_string());
    if (!type || type->is(Sort::Reference) || type->is(Sort::Resource)) {
      throw Error("rich-data-unknown-type", "rich data names the unknown type '{}'",
                  tag.is_string() ? tag.as_string() : "(a hash)");
    }
    return type;
  }

  Value instance(const Type& type, const Value& contents) const {
    const ObjectType* object = as_object_type(type);
    if (contents.is_hash() && object != nullptr) return object->instantiate(contents.as_hash());
    if (!contents.is_string())
      throw Error("rich-data-malformed", "rich data cannot make {} from {}", type.name(), a_type_label(contents));
    return new_instance(type, {&contents, 1}, resolver_);
  }

  TypeResolver* resolver_;
};

}  // namespace

Value to_rich_data(const Value& value, std::string_view subject) { return RichDataWriter(subject)(value); }

Value from_rich_data(const Value& data, TypeResolver* resolver) { return RichDataReader(resolver)(data); }

Value to_stringified_data(const Value& value, std::string_view subject) {
  const auto convert = [&](const Value& inner) { return to_stringified_data(inner, subject); };
  if (is_byte_string(value)) return Value::string(base64_encode(value.as_string()));
  if (const auto* secret = value.get_if<Sensitive>()) return tagged("Sensitive", convert(secret->unwrap()));
  if (value.is(Kind::Type) && value.as<Type>().is_plain_reference()) return Value::string(value.as<Type>().to_string());
  if (value.is_rich() || value.is_default()) return string_with_warning(value, subject);
  if (!value.is_container()) return value;
  if (value.is_array() || has_plain_keys(value.as_hash())) return convert_contents(value, convert);
  check_stack();
  Hash entries;
  for (const Hash::Entry& entry : value.as_hash())
    entries.set(entry.key.is_string() ? entry.key : string_with_warning(entry.key, subject), convert(entry.value));
  if (!entries.get(kTypeKey).is_string() && !entries.get(kTypeKey).is_hash()) return Value::hash(std::move(entries));
  // An agent reads any catalog as rich data, so a fact in this shape would reach it as a Deferred call.
  return tagged_pairs(entries, std::identity());
}

}  // namespace bunraku
