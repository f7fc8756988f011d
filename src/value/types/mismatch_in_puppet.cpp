#include "value/types/mismatch_in_puppet.h"

#include <algorithm>

#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/types/alias.h"
#include "value/types/printer.h"

namespace bunraku::types {
namespace {

using About = Complaint::About;
using Steps = std::vector<std::string>;

constexpr std::string_view kVariantStep = "variant ";

std::string spelled_out(const Type& type) { return print(value_of(&type), {.expand = true}); }

/// "Integer" for Integer[1], but "Sensitive[String]".
std::string brief_name(const Type& type) {
  constexpr Sort kWrappers[] = {Sort::Optional,  Sort::NotUndef, Sort::Type,
                                Sort::Sensitive, Sort::Iterable, Sort::Iterator};
  const Type* inner = contains(kWrappers, type.sort()) ? type.inner() : nullptr;
  if (inner == nullptr || inner->is(Sort::Any)) return std::string(type.name());
  return fmt::format("{}[{}]", type.name(), inner->name());
}

/// Whether the two differ only in their parameters, which the message must then show.
bool is_near(const Type& expected, const Type& actual) {
  switch (const Sort sort = expected.resolved().sort()) {
    case Sort::Struct: return plain(Sort::Hash)->assignable(actual);
    case Sort::Tuple: return plain(Sort::Array)->assignable(actual);
    case Sort::Variant:
    case Sort::Optional:
    case Sort::NotUndef:
    case Sort::Object:
    case Sort::Reference:
    case Sort::TypeSet: return false;
    default: return plain(sort)->assignable(actual);
  }
}

std::vector<TypeRef> alternatives_in(const Type& type) {
  if (type.is(Sort::Variant)) return type.parts().types;
  if (!type.is(Sort::Optional) || type.inner() == nullptr) return {&type};
  std::vector<TypeRef> all = alternatives_in(*type.inner());
  all.insert(all.begin(), plain(Sort::Undef));
  return all;
}

std::string either_of(Steps names) {
  if (names.size() == 1)
    return fmt::format("{} {} value", names[0].find_first_of("AEIOUY") == 0 ? "an" : "a", names[0]);
  names.back().insert(0, "or ");
  return "a value of type " + join(names, names.size() == 2 ? " " : ", ");
}

std::string word_type(const Type& expected, const Type& actual) {
  const std::vector<TypeRef> choices = alternatives_in(expected);
  const bool near = std::ranges::any_of(choices, [&](const TypeRef& one) { return is_near(*one, actual); });
  const bool in_full = near || std::ranges::any_of(choices, [](const TypeRef& one) { return one->is(Sort::Alias); });
  Steps names;
  for (const TypeRef& choice : choices) {
    std::string name = in_full ? spelled_out(*choice) : brief_name(*choice);
    if (!contains(names, name)) names.push_back(std::move(name));
  }
  if (names.empty()) names.emplace_back(expected.name());
  const std::string got = near ? spelled_out(actual) : in_full ? std::string(actual.name()) : brief_name(actual);
  return fmt::format("expects {}, got {}", either_of(std::move(names)), got);
}

std::string word_pattern(const Type& expected, const Type& actual) {
  const bool optional = expected.is(Sort::Optional);
  const Value* text = actual.is(Sort::String) ? only_value(actual) : nullptr;
  return fmt::format("expects {}a match for {}, got {}", optional ? "an undef value or " : "",
                     spelled_out(optional ? *expected.inner() : expected),
                     text != nullptr ? fmt::format("'{}'", text->as_string()) : brief_name(actual));
}

std::string word_range(Size size, std::string_view zero) {
  if (size.least == size.most) return size.least == 0 ? std::string(zero) : std::to_string(size.least);
  if (size.most == kUnbounded) return size.least == 0 ? "unlimited" : fmt::format("at least {}", size.least);
  if (size.least == 0) return fmt::format("at most {}", size.most);
  return fmt::format("between {} and {}", size.least, size.most);
}

std::string word_complaint(const Complaint& complaint) {
  const Size allowed = complaint.allowed;
  switch (complaint.about) {
    case About::Type: return word_type(*complaint.expected, *complaint.actual);
    case About::Pattern: return word_pattern(*complaint.expected, *complaint.actual);
    case About::Size:
      return fmt::format("expects size to be {}, got {}", word_range(allowed, "0"), word_range(complaint.found, "0"));
    case About::Arguments: {
      const bool one = allowed.most == 1 || (allowed.least == 1 && allowed.most == kUnbounded);
      return fmt::format("expects {} argument{}, got {}", word_range(allowed, "no"), one ? "" : "s",
                         word_range(complaint.found, "none"));
    }
    case About::Other: break;
  }
  return complaint.text;
}

Steps without_variants(Steps path) {
  std::erase_if(path, [](const std::string& step) { return step.starts_with(kVariantStep); });
  return path;
}

Steps extended(Steps path, std::string step) {
  path.push_back(std::move(step));
  return path;
}

/// Makes `first` cover `other` too. Whether the result asks for a match or for a type is up to `first`.
void absorb(Complaint& first, const Complaint& other) {
  first.allowed = covering(first.allowed, other.allowed);
  if (!first.expected || first.expected->equals(*other.expected)) return;
  std::vector<TypeRef> all;
  for (const TypeRef& side : {first.expected, other.expected}) {
    for (const TypeRef& one : side->is(Sort::Variant) ? side->parts().types : std::vector{side}) {
      if (std::ranges::none_of(all, [&](const TypeRef& seen) { return seen->equals(*one); })) all.push_back(one);
    }
  }
  first.expected = make(Sort::Variant, {.types = std::move(all)});
}

/// Compares one place in a value with its type. `shown` is that type as a message names it: the alias or the Optional
/// around `expected`, if there is one.
struct Examination {
  const Type& expected;
  const Type& shown;
  const Type& actual;
  const Steps& path;
  const Trail* trail = nullptr;

  Complaints run() const {
    check_stack();
    if (expected.assignable(actual)) return {};
    switch (expected.sort()) {
      case Sort::Alias: return through_alias();
      case Sort::Optional: return through_optional();
      case Sort::Variant: return among_choices();
      case Sort::Enum:
      case Sort::Pattern: return {{About::Pattern, path, &shown, &actual}};
      case Sort::Array:
      case Sort::Tuple: return of_array();
      case Sort::Hash:
      case Sort::Struct: return of_hash();
      default: return wrong_type();
    }
  }

 private:
  Complaints wrong_type() const { return {{About::Type, path, &shown, &actual}}; }
  bool has_wrong_size() const { return !allowed_size().covers(actual_size()); }
  Complaints wrong_size() const {
    return {{.about = About::Size, .path = path, .allowed = allowed_size(), .found = actual_size()}};
  }
  Size actual_size() const { return actual.is(Sort::Struct) ? Size::exactly(member_count(actual)) : size_of(actual); }

  Size allowed_size() const {
    if (!expected.is(Sort::Struct)) return size_of(expected);
    Size size = Size::exactly(member_count(expected));
    for (size_t i = 0; i < member_count(expected); ++i) size.least -= member_at(expected, i).optional() ? 1 : 0;
    return size;
  }

  void add_part(Complaints& all, const Type& wanted, const Type& found, std::string step) const {
    for (Complaint& one : complaints_about(wanted, found, extended(path, std::move(step))))
      all.push_back(std::move(one));
  }

  Complaints through_alias() const {
    const Trail step{&expected, nullptr, trail};
    const Type* target = static_cast<const AliasType&>(expected).target();
    if (target == nullptr || step.repeats()) return wrong_type();
    return Examination{*normalize(*target), expected, actual, path, &step}.run();
  }

  Complaints through_optional() const {
    if (expected.inner() == nullptr) return {};
    return Examination{*expected.inner(), shown.is(Sort::Alias) ? shown : expected, actual, path, trail}.run();
  }

  Complaints among_choices() const {
    std::vector<TypeRef> choices = expected.parts().types;
    if (shown.is(Sort::Optional)) choices.insert(choices.begin(), plain(Sort::Undef));
    std::vector<Complaints> each;
    Complaints all;
    for (const TypeRef& choice : choices) {
      const Steps inside = extended(path, fmt::format("{}{}", kVariantStep, each.size()));
      each.push_back(Examination{*choice, *choice, actual, inside, trail}.run());
      if (each.back().empty()) return {};
      all.insert(all.end(), each.back().begin(), each.back().end());
    }
    std::optional<Complaint> common = common_complaint(each);
    if (!common) return all;
    if (shown.is(Sort::Alias)) return wrong_type();
    common->path.erase(common->path.begin() + std::ssize(path));
    return {std::move(*common)};
  }

  Complaints of_array() const {
    if (!actual.is(Sort::Tuple) && !actual.is(Sort::Array)) return wrong_type();
    if (has_wrong_size()) return wrong_size();
    if (actual.is(Sort::Array) || expected.inner() == nullptr) return wrong_type();
    Complaints all;
    // What repeats in a Tuple goes by the index of its type.
    const size_t last = expected.is(Sort::Tuple) ? expected.parts().types.size() - 1 : SIZE_MAX;
    for (size_t i = 0; i < actual.parts().types.size(); ++i)
      add_part(all, tuple_element(expected, i), *actual.inner(i), fmt::format("index {}", std::min(i, last)));
    return all;
  }

  Complaints of_hash() const {
    if (!actual.is(Sort::Struct) && !actual.is(Sort::Hash)) return wrong_type();
    if (actual.is(Sort::Struct) && expected.is(Sort::Struct)) return of_members();
    if (has_wrong_size()) return wrong_size();
    if (actual.is(Sort::Hash)) return {{About::Type, path, &shown, hash_of(actual.inner(0), actual.inner(1))}};
    Complaints all;
    for (size_t i = 0; i < member_count(actual); ++i) {
      const StructMember entry = member_at(actual, i);
      add_part(all, *expected.inner(0), *exact_string(entry.name),
               fmt::format("key of entry '{}'", entry.name.as_string()));
      add_part(all, *expected.inner(1), entry.type, fmt::format("entry '{}'", entry.name.as_string()));
    }
    return all;
  }

  Complaints of_members() const {
    Complaints all;
    const auto add_about_key = [&](std::string_view words, const Value& key) {
      all.push_back({.about = About::Other, .path = path, .text = fmt::format("{} '{}'", words, key.as_string())});
    };
    const Array& given = actual.parts().values;
    for (size_t i = 0; i < member_count(expected); ++i) {
      const StructMember member = member_at(expected, i);
      if (const auto found = std::ranges::find(given, member.name); found != given.end()) {
        add_part(all, member.type, member_at(actual, found - given.begin()).type,
                 fmt::format("entry '{}'", member.name.as_string()));
      } else if (!member.optional()) {
        add_about_key("expects a value for key", member.name);
      }
    }
    for (const Value& key : given) {
      if (!contains(expected.parts().values, key)) add_about_key("unrecognized key", key);
    }
    return all;
  }
};

}  // namespace

std::string Complaint::to_string() const { return join(extended(path, word_complaint(*this)), " "); }

Complaints complaints_about(const Type& expected, const Type& actual, const std::vector<std::string>& path) {
  const TypeRef normal = normalize(expected);
  return Examination{*normal, *normal, actual, path}.run();
}

std::optional<Complaint> common_complaint(const std::vector<Complaints>& choices) {
  // Puppet counts the complaints of a family, wherever they come from, and then ignores the rest.
  for (const auto& [one, other] : {std::pair{About::Size, About::Arguments}, std::pair{About::Type, About::Pattern}}) {
    Complaints alike;
    for (const Complaints& complaints : choices) {
      for (const Complaint& complaint : complaints) {
        if (complaint.about == one || complaint.about == other) alike.push_back(complaint);
      }
    }
    if (alike.empty() || alike.size() != choices.size()) continue;
    const Steps place = without_variants(alike[0].path);
    if (std::ranges::any_of(alike, [&](const Complaint& next) { return without_variants(next.path) != place; }))
      continue;
    for (size_t i = 1; i < alike.size(); ++i) absorb(alike[0], alike[i]);
    return alike[0];
  }
  return std::nullopt;
}

PuppetException failed_assertion(std::string_view lead, const Type& expected, const Value& value) {
  const Steps lines =
      strings_of(complaints_about(expected, *infer_detailed(value), {std::string(lead)}), &Complaint::to_string);
  return {"Puppet::Pops::Types::TypeAssertionError", (lines.size() > 1 ? " " : "") + join(lines, "\n  ")};
}

PuppetException wrong_type_of(std::string_view subject, const Type& expected, const Value& value) {
  return failed_assertion(fmt::format("{} has wrong type,", subject), expected, value);
}

}  // namespace bunraku::types
