// The messages for a value that does not match a type.

#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/sensitive.h"
#include "value/types/mismatch_in_puppet.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

constexpr size_t kMostProblems = 5;
constexpr size_t kLongestQuote = 200;

std::string shortened(std::string text) {
  if (text.size() > kLongestQuote) text.replace(utf8::start_of(text, kLongestQuote), std::string::npos, "...");
  return text;
}

/// The types that are left when aliases, Variants and Optionals are opened.
void collect_choices(const Type& type, std::vector<const Type*>& choices, const Trail* trail = nullptr) {
  const Trail step{&type, nullptr, trail};
  if (step.repeats()) return;
  const Type& real = type.resolved();
  const bool opens = real.is(Sort::Variant) || real.is(Sort::Optional) || real.is(Sort::NotUndef);
  if (!opens) return choices.push_back(&real);
  for (const TypeRef& choice : real.parts().types) collect_choices(*choice, choices, &step);
}

/// Whether `type` takes values of this kind, so that the mismatch must lie in the details.
bool takes_kind(const Type& type, const Value& value) {
  switch (type.sort()) {
    case Sort::Array:
    case Sort::Tuple: return value.is_array();
    case Sort::Hash:
    case Sort::Struct: return value.is_hash();
    case Sort::Collection: return value.is_container();
    case Sort::Enum:
    case Sort::Pattern: return value.is_string();
    default: return type.name() == type_name_of(value);
  }
}

std::string describe_key(const Value& key) {
  return shortened(key.is_string() ? quote_string(key.as_string()) : display(key));
}

/// As much of the value as explains why `near`, which takes its kind, rejects it.
std::string describe_value(const Value& value, const Type* near) {
  if (const auto* secret = value.get_if<Sensitive>())
    return fmt::format("Sensitive[{}]", type_name_of(secret->unwrap()));
  if (value.is(Kind::Type)) return "Type[" + shortened(value.as<Type>().to_source()) + "]";
  if (near == nullptr || value.is_container() || value.is(Kind::Object) || value.is(Kind::Uri)) {
    return std::string(type_name_of(value));
  }
  if (!near->is(Sort::String) || !near->parts().sized) return describe_key(value);
  // A length says enough, and such strings are often passwords.
  const size_t length = utf8::count(value.as_string());
  return length == 0 ? "an empty String" : fmt::format("a String of length {}", length);
}

std::string describe_size(Size size) {
  if (size.least == size.most) return std::to_string(size.least);
  if (size.most == kUnbounded) return fmt::format("at least {}", size.least);
  return size.least == 0 ? fmt::format("at most {}", size.most)
                         : fmt::format("between {} and {}", size.least, size.most);
}

class Diagnosis {
 public:
  std::string result() const { return join(problems_, "; "); }

  void examine(const Type& expected, const Value& value, const std::string& path) {
    if (problems_.size() >= kMostProblems || expected.instance(value)) return;
    check_stack();
    std::vector<const Type*> choices;
    collect_choices(expected, choices);
    if (const auto* unknown = find_where(choices, [](const Type* type) { return type->is(Sort::Reference); })) {
      return add(path, fmt::format("references an unresolved type '{}'", only_value(**unknown)->as_string()));
    }
    std::erase_if(choices, [&](const Type* choice) { return !takes_kind(*choice, value); });
    if (choices.size() == 1 && value.is_array()) return examine_array(*choices[0], value.as_array(), path);
    if (choices.size() == 1 && value.is_hash()) return examine_hash(*choices[0], value.as_hash(), path);
    report_kind(expected, value, choices.empty() ? nullptr : choices.back(), path);
  }

 private:
  void add(const std::string& path, const std::string& problem) {
    if (problems_.size() < kMostProblems) problems_.push_back(path + problem);
  }

  void report_kind(const Type& expected, const Value& value, const Type* near, const std::string& path) {
    const Type& real = expected.resolved();
    const std::string got = describe_value(value, near);
    const std::string wanted = shortened(expected.is(Sort::Alias) ? expected.to_string() : expected.to_source());
    if (real.is(Sort::Enum) || real.is(Sort::Pattern) || expected.is(Sort::Alias)) {
      add(path, fmt::format("expects a match for {}, got {}", wanted, got));
    } else if (real.is(Sort::Variant) || real.is(Sort::Optional)) {
      add(path, fmt::format("expects a value of type {}, got {}", wanted, got));
    } else {
      add(path, fmt::format("expects {} value, got {}", with_article(wanted), got));
    }
  }

  bool examine_size(const Type& expected, size_t count, const std::string& path) {
    const Size size = size_of(expected);
    if (!size.holds(count)) add(path, fmt::format("expects size to be {}, got {}", describe_size(size), count));
    return size.holds(count);
  }

  void examine_array(const Type& expected, const Array& items, const std::string& path) {
    if (!examine_size(expected, items.size(), path) || expected.inner() == nullptr) return;
    for (size_t i = 0; i < items.size(); ++i)
      examine(tuple_element(expected, i), items[i], fmt::format("{}index {} ", path, i));
  }

  void examine_hash(const Type& expected, const Hash& entries, const std::string& path) {
    if (expected.is(Sort::Struct)) return examine_struct(expected, entries, path);
    if (!examine_size(expected, entries.size(), path) || expected.inner() == nullptr) return;
    for (const Hash::Entry& entry : entries) {
      examine(*expected.inner(0), entry.key, fmt::format("{}key of entry {} ", path, describe_key(entry.key)));
      examine(*expected.inner(1), entry.value, fmt::format("{}entry {} ", path, describe_key(entry.key)));
    }
  }

  void examine_struct(const Type& expected, const Hash& entries, const std::string& path) {
    std::vector<std::string> names;
    for (size_t i = 0; i < member_count(expected); ++i) {
      const StructMember member = member_at(expected, i);
      names.emplace_back(member.name.as_string());
      if (const Value* value = entries.find(member.name)) {
        examine(member.type, *value, fmt::format("{}entry {} ", path, describe_key(member.name)));
      } else if (!member.optional()) {
        add(path, "expects a value for key " + describe_key(member.name));
      }
    }
    const Array& known = expected.parts().values;
    for (const Hash::Entry& entry : entries) {
      if (contains(known, entry.key)) continue;
      const auto nearest = entry.key.is_string() ? nearest_name(entry.key.as_string(), names) : std::nullopt;
      add(path, "has an unrecognized key " + describe_key(entry.key) +
                    (nearest ? " (did you mean '" + *nearest + "'?)" : ""));
    }
  }

  std::vector<std::string> problems_;
};

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

std::string describe_mismatch(const Type& expected, const Value& value) {
  types::Diagnosis diagnosis;
  diagnosis.examine(expected, value, "");
  return diagnosis.result();
}

void assert_instance(const Type& expected, const Value& value, std::string_view subject) {
  if (expected.instance(value)) return;
  throw worded(Error(errors::kTypeMismatch, "{} {}", subject, describe_mismatch(expected, value)),
               [&] { return types::wrong_type_of(subject, expected, value); });
}

}  // namespace bunraku
