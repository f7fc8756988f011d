#include "value/types/printer.h"

#include "support/function_ref.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/object.h"
#include "value/types/alias.h"
#include "value/types/shape.h"
#include "value/types/type_set.h"

namespace bunraku::types {
namespace {

void add_bounds(Array& parameters, const Type& type) {
  const Type::Parts& parts = type.parts();
  if (parts.low.is_undef() && parts.high.is_undef()) return;
  parameters.push_back(parts.low.is_undef() ? Value::default_value() : parts.low);
  const bool is_instant = (type.is(Sort::Timespan) || type.is(Sort::Timestamp)) && parts.low == parts.high;
  if (!parts.high.is_undef() && !is_instant) parameters.push_back(parts.high);
}

/// A key is written plainly where the type of the value already says whether it may be left out.
Value struct_parameter(const Type& type) {
  Hash members;
  for (size_t i = 0; i < member_count(type); ++i) {
    const StructMember member = member_at(type, i);
    Value key = member.name;
    if (member.optional() != accepts_undef(member.type)) {
      key = member.optional() ? TypeRef(&member.key) : wrap(Sort::NotUndef, &member.key);
    }
    members.set(std::move(key), value_of(&member.type));
  }
  return Value::hash(std::move(members));
}

Array callable_parameters(const Type& type) {
  Array parameters;
  if (const Type* tuple = type.inner(0)) {
    for (const TypeRef& parameter : tuple->parts().types) {
      if (!parameter->is(Sort::Unit)) parameters.emplace_back(parameter);
    }
    if (tuple->inner() == nullptr) {
      parameters.assign(2, Value::integer(0));
    } else {
      add_bounds(parameters, *tuple);
    }
    if (type.inner(1) != nullptr) parameters.push_back(value_of(type.inner(1)));
  }
  if (type.inner(2) == nullptr) return parameters;
  return {Value::array(std::move(parameters)), value_of(type.inner(2))};
}

Array object_parameters(const ObjectType& type) {
  Array given = type.parts().values;
  if (given.size() > 2) {
    Hash named;
    const auto declared = type.type_parameters();
    for (size_t i = 0; i < given.size(); ++i) {
      if (!given[i].is_default()) named.set(declared[i]->name, given[i]);
    }
    return {Value::hash(std::move(named))};
  }
  while (!given.empty() && given.back().is_default()) given.pop_back();
  return given;
}

/// What stands between the brackets.
Array written_parameters(const Type& type) {
  const Type::Parts& parts = type.parts();
  const Type* inner = type.inner();
  Array parameters;
  switch (type.sort()) {
    case Sort::String: add_bounds(parameters, type); return parameters;
    case Sort::Struct: return member_count(type) == 0 ? Array() : Array{struct_parameter(type)};
    case Sort::Callable: return callable_parameters(type);
    case Sort::Resource: return type.title().is_undef() ? Array() : Array{type.title()};
    case Sort::Object: return object_parameters(static_cast<const ObjectType&>(type));
    case Sort::Runtime:
      parameters = parts.values;
      if (!parameters.empty()) parameters.resize(2);
      return parameters;
    case Sort::Optional:
    case Sort::NotUndef:
      if (inner != nullptr && inner->is(Sort::String) && only_value(*inner) != nullptr) return {*only_value(*inner)};
      break;
    case Sort::Tuple:
      if (inner == nullptr) return {};
      break;
    case Sort::Array:
    case Sort::Hash:
    case Sort::Sensitive:
      if (type.equals(*plain(type.sort()))) return {};
      if (size_of(type).most == 0) return {parts.low, parts.high};
      break;
    default: break;
  }
  parameters.assign(parts.types.begin(), parts.types.end());
  parameters.insert(parameters.end(), parts.values.begin(), parts.values.end());
  add_bounds(parameters, type);
  if (parts.ignore_case) parameters.push_back(Value::boolean(true));
  return parameters;
}

/// The width that an element adds to an array on one line. What is not a plain value never fits.
size_t inline_width(const Value& value) {
  constexpr size_t kTooWide = 1000;
  if (value.is_string()) return utf8::count(value.as_string()) + 2;
  if (value.is_array()) return value.as_array().empty() ? 2 : kTooWide;
  if (value.is_hash()) return value.as_hash().empty() ? 2 : kTooWide;
  return value.is_rich() ? kTooWide : ruby_inspect(value).size();
}

class Printer {
 public:
  explicit Printer(const PrintOptions& options) : expand_(options.expand), depth_(options.depth) {}

  std::string take() { return std::move(out_); }

  void value(const Value& value) {
    check_stack();
    switch (value.kind()) {
      case Kind::Undef: out_ += "undef"; break;
      case Kind::String: out_ += quote_string(value.as_string()); break;
      case Kind::Array: array(value.as_array()); break;
      case Kind::Hash: hash(value.as_hash(), &Printer::value, &Printer::entry_value); break;
      case Kind::Type: type(value.as<Type>()); break;
      case Kind::Object: object(value.as<Object>()); break;
      case Kind::Uri: out_ += "URI(" + quote_string(value.as_rich().to_string()) + ")"; break;
      case Kind::Timespan:
      case Kind::Timestamp:
      case Kind::SemVer:
      case Kind::SemVerRange: out_ += "'" + value.as_rich().to_string() + "'"; break;
      case Kind::Sensitive:
      case Kind::Binary:
      case Kind::Iterator:
      case Kind::Runtime: out_ += "Instance of " + opaque_type(value); break;
      default: append_display(out_, value);
    }
  }

 private:
  using KeyWriter = void (Printer::*)(const Value&);
  using EntryWriter = void (Printer::*)(const Hash::Entry&);

  /// The type of a Sensitive regexp or type would spell it out.
  static std::string opaque_type(const Value& value) {
    const TypeRef type = infer_reduced(value);
    const std::string text = type->to_source();
    return type->is(Sort::Sensitive) && text.find_first_of("'\"/") != std::string::npos ? "Sensitive" : text;
  }

  void bare(const Value& word) { out_ += word.as_string(); }
  void entry_value(const Hash::Entry& entry) { value(entry.value); }

  void new_line() {
    out_ += '\n';
    out_.append(2 * static_cast<size_t>(*depth_), ' ');
  }

  void list(char open, char close, size_t count, bool broken, FunctionRef<void(size_t)> write) {
    out_ += open;
    if (broken) ++*depth_;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out_ += broken ? "," : ", ";
      if (broken) new_line();
      write(i);
    }
    if (broken) {
      --*depth_;
      new_line();
    }
    out_ += close;
  }

  void array(const Array& items) {
    constexpr size_t kLineWidth = 100;
    size_t width = 2 * static_cast<size_t>(depth_.value_or(0));
    if (depth_) {
      for (const Value& item : items) width += inline_width(item);
    }
    list('[', ']', items.size(), !items.empty() && width >= kLineWidth, [&](size_t i) { value(items[i]); });
  }

  void hash(const Hash& entries, KeyWriter write_key, EntryWriter write_value) {
    list('{', '}', entries.size(), depth_.has_value(), [&](size_t i) {
      (this->*write_key)(entries.entry(i).key);
      out_ += " => ";
      (this->*write_value)(entries.entry(i));
    });
  }

  void object(const Object& object) {
    out_ += object.type().name();
    out_ += '(';
    value(Value::hash(object.to_hash()));
    out_ += ')';
  }

  void type(const Type& type) {
    if (type.is(Sort::Alias)) return alias(static_cast<const AliasType&>(type));
    if (type.is(Sort::TypeSet)) return type_set(static_cast<const TypeSet&>(type));
    if (type.is(Sort::Object) && expand_ && type.parts().values.empty()) {
      return object_definition(static_cast<const ObjectType&>(type));
    }
    if (type.is(Sort::Class) && type.is_reference()) {
      out_ += "Class[" + std::string(type.title().as_string()) + "]";
      return;
    }
    out_ += type.is(Sort::Resource) && !type.resource_type().empty() ? type.resource_type() : name_of(type);
    const Array parameters = written_parameters(type);
    if (parameters.empty()) return;
    list('[', ']', parameters.size(), false, [&](size_t i) {
      if (type.is(Sort::Runtime) && i == 0) return bare(parameters[i]);
      value(parameters[i]);
    });
  }

  /// Within a type set, its own types go by their short names.
  std::string_view name_of(const Type& type) const {
    if (set_ == nullptr || !type.name().starts_with(std::string(set_->name()) + "::")) return type.name();
    return type.name().substr(set_->name().size() + 2);
  }

  void alias(const AliasType& alias) {
    const bool open = contains(open_, &alias);
    const bool built_in = core(alias.name()).get() == &alias && !alias.name().starts_with("Pcore");
    if (!expand_ || open || built_in || alias.target() == nullptr) {
      out_ += name_of(alias);
      return;
    }
    if (name_of(alias) == alias.name()) out_ += std::string(alias.name()) + " = ";
    open_.push_back(&alias);
    type(*alias.target());
    open_.pop_back();
  }

  void member_setting(const Hash::Entry& entry) { entry.key == "kind" ? bare(entry.value) : value(entry.value); }

  void member(const Hash::Entry& entry) {
    if (!entry.value.is_hash()) return value(entry.value);
    hash(entry.value.as_hash(), &Printer::bare, &Printer::member_setting);
  }

  void object_section(const Hash::Entry& entry) {
    if (entry.key != "attributes" && entry.key != "functions") return value(entry.value);
    hash(entry.value.as_hash(), &Printer::value, &Printer::member);
  }

  void object_definition(const ObjectType& type) {
    expand_ = false;
    out_ += "Object[";
    hash(type.to_hash(name_of(type) == type.name()), &Printer::bare, &Printer::object_section);
    out_ += ']';
    expand_ = true;
  }

  void set_section(const Hash::Entry& entry) {
    if (entry.key != "types" && entry.key != "references") return value(entry.value);
    hash(entry.value.as_hash(), &Printer::bare, &Printer::entry_value);
  }

  void type_set(const TypeSet& set) {
    const TypeSet* outer = std::exchange(set_, &set);
    out_ += "TypeSet[";
    hash(set.to_hash(), &Printer::bare, &Printer::set_section);
    out_ += ']';
    set_ = outer;
  }

  std::string out_;
  bool expand_;
  std::optional<int> depth_;
  std::vector<const AliasType*> open_;
  const TypeSet* set_ = nullptr;
};

}  // namespace

std::string print(const Value& value, const PrintOptions& options) {
  Printer printer(options);
  printer.value(value);
  return printer.take();
}

}  // namespace bunraku::types
