#include "compiler/evaluation/matching.h"

#include <algorithm>

#include "compiler/scope.h"
#include "facts/unresolved.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/binary.h"
#include "value/compare.h"
#include "value/display.h"
#include "value/regexp.h"
#include "value/semver.h"
#include "value/twinned.h"
#include "value/type.h"

namespace bunraku {
namespace {

bool search_and_remember(const Regex& regex, const Value& subject, Scope& scope) {
  if (!subject.is_string()) return false;
  const auto match = regex.search(subject.as_string());
  if (match) scope.set_match(groups_of(*match));
  return match.has_value();
}

bool matches_version(const Value& subject, const SemVer& version) {
  if (const SemVer* other = subject.get_if<SemVer>()) return version.compare(*other) == 0;
  const auto parsed = subject.is_string() ? SemanticVersion::parse(subject.as_string()) : std::nullopt;
  return parsed && version.version().compare(*parsed) == 0;
}

bool is_in_string(const Value& needle, const Value& text, Scope& scope) {
  if (needle.is_string()) return contains(unicode::downcase(text.as_string()), unicode::downcase(needle.as_string()));
  return needle.is(Kind::Regexp) && matches_pattern(text, needle, scope);
}

bool is_in_binary(const Value& needle, std::string_view bytes) {
  if (const Binary* binary = needle.get_if<Binary>()) return contains(bytes, binary->bytes());
  if (needle.is_string()) return contains(bytes, needle.as_string());
  return needle.is_number() &&
         std::ranges::any_of(bytes, [&](unsigned char byte) { return byte == needle.as_number(); });
}

/// Either side can be the pattern: `/a/ in $list` and `'a' in [/a/]` both hold.
bool finds_element(const Value& needle, const Value& element, Scope& scope) {
  if (needle.is(Kind::Regexp) || needle.is(Kind::Type)) return matches_pattern(element, needle, scope);
  if (needle.is_string() || needle.is(Kind::SemVer)) return matches_pattern(needle, element, scope);
  return puppet_equals(element, needle);
}

}  // namespace

Value groups_of(const Match& match, bool as_bytes) {
  Array groups(match.size());
  for (size_t number = 0; number < groups.size(); ++number) {
    if (const auto text = match.group(number)) groups[number] = as_bytes ? byte_string(*text) : Value::string(*text);
  }
  return Value::array(std::move(groups));
}

bool operands_equal(const Value& left, const Value& right) {
  // Only types that are the operands themselves are compared by what they accept.
  if (!left.is(Kind::Type) || !right.is(Kind::Type)) return puppet_equals(left, right);
  const Type& a = left.as<Type>();
  const Type& b = right.as<Type>();
  // To Puppet a reference that a parameter holds is a resource, and never equals one that is written out.
  return a.is_plain_reference() == b.is_plain_reference() && a.equivalent(b);
}

bool match_operator(const ast::Operation& node, const Value& subject, const Value& pattern, Scope& scope) {
  if (pattern.is(Kind::Type) || pattern.is(Kind::SemVerRange)) return matches_pattern(subject, pattern, scope);
  if (!pattern.is_string() && !pattern.is(Kind::Regexp)) {
    throw Error("match-needs-pattern", "the right side of {} must be a Regexp, a String or a Type, not {}",
                ast::operator_text(node.op), a_type_label(pattern))
        .at(node.right->location);
  }
  if (!subject.is_string()) {
    throw Error("match-needs-string", "the left side of {} must be a String, not {}", ast::operator_text(node.op),
                a_type_label(subject))
        .at(node.left->location);
  }
  return search_and_remember(pattern.is_string() ? Regex::get(pattern.as_string()) : pattern.as<Regexp>().regex(),
                             subject, scope);
}

bool matches_pattern(const Value& subject, const Value& pattern, Scope& scope) {
  switch (pattern.kind()) {
    case Kind::Default: return true;
    case Kind::Regexp: return search_and_remember(pattern.as<Regexp>().regex(), subject, scope);
    case Kind::Type:
      // What a parameter holds is a resource, not the type of one.
      return pattern.as<Type>().is_plain_reference() ? operands_equal(subject, pattern)
                                                     : pattern.as<Type>().instance(subject);
    case Kind::SemVer: return matches_version(subject, pattern.as<SemVer>());
    case Kind::SemVerRange: return pattern.as<SemVerRange>().matches(subject);
    case Kind::Array:
      check_stack();
      return subject.is_array() &&
             std::ranges::equal(subject.as_array(), pattern.as_array(), [&](const Value& item, const Value& wanted) {
               return matches_pattern(item, wanted, scope);
             });
    case Kind::Hash:
      check_stack();
      return subject.is_hash() && std::ranges::all_of(pattern.as_hash(), [&](const Hash::Entry& entry) {
               return matches_pattern(subject.as_hash().get(entry.key), entry.value, scope);
             });
    default: return puppet_equals(subject, pattern);
  }
}

bool is_in(const Value& needle, const Value& haystack, Scope& scope) {
  switch (haystack.kind()) {
    case Kind::String: return is_in_string(needle, haystack, scope);
    case Kind::Binary: return is_in_binary(needle, haystack.as<Binary>().bytes());
    case Kind::SemVerRange: return haystack.as<SemVerRange>().matches(needle);
    case Kind::Array:
      return std::ranges::any_of(haystack.as_array(),
                                 [&](const Value& item) { return finds_element(needle, item, scope); });
    case Kind::Hash: {
      // Asking for one value first spares comparing the whole hash with its twin.
      if (needle.is_string() && is_twinned(haystack) && !hash_value(haystack, needle).is_undef()) return true;
      const Hash& hash = haystack.as_hash();
      if (needle.is_string() && hash.contains(needle)) return true;
      facts::refuse_unresolved(haystack, needle);
      return std::ranges::any_of(hash,
                                 [&](const Hash::Entry& entry) { return finds_element(needle, entry.key, scope); });
    }
    default: return false;
  }
}

}  // namespace bunraku
