// The functions that take a regular expression.
#include "compiler/compiler.h"
#include "compiler/evaluation/matching.h"
#include "compiler/functions/helpers.h"
#include "environment/settings.h"
#include "support/number_text.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/display.h"
#include "value/nested.h"
#include "value/regexp.h"
#include "value/sensitive.h"
#include "value/type.h"

namespace bunraku {
namespace {

/// The regular expression of `Regexp[/x/]`; null for plain `Regexp`.
const Regexp* regexp_of_type(const Call& call, const Value& value) {
  const Type& type = value.as<Type>().resolved();
  if (!type.is(Sort::Regexp)) throw bad_argument(call, "cannot use the type " + type.to_source() + " as a pattern");
  return type.parts().values.empty() ? nullptr : &type.parts().values[0].as<Regexp>();
}

const Regex& regex_of(const Call& call, const Value& pattern) {
  if (pattern.is_string()) return Regex::get(pattern.as_string());
  const Regexp* regexp = pattern.is(Kind::Type) ? regexp_of_type(call, pattern) : &pattern.as<Regexp>();
  return regexp != nullptr ? regexp->regex() : Regex::get("");
}

/// Changes a string, or the strings within an array or a Sensitive, which keeps its wrapping.
Value change_strings(const Call& call, const Value& target, FunctionRef<Value(const Value&)> change) {
  if (target.is_string()) return change(target);
  if (const auto* secret = target.get_if<Sensitive>()) {
    if (!follows_puppet_8(call)) throw bad_argument(call, "takes a Sensitive value only in Puppet 8; unwrap it first");
    return Value::make<Sensitive>(change_strings(call, secret->unwrap(), change));
  }
  return array_from(target.as_array(), [&](const Value& item) { return change_strings(call, item, change); });
}

bool has_flag(const Call& call, std::string_view letter) { return call.has(3) && contains(call.string(3), letter); }

/// Whether `regsubst` is given the encoding N and heeds it, as only Puppet 7 does.
bool asks_for_bytes(const Call& call) {
  if (!call.has(4)) return false;
  const int compat = call.compiler().settings().compat();
  if (compat >= 9) throw bad_argument(call, "takes no encoding from OpenVox 9 on; leave the fifth argument out");
  if (compat == 8) warn_deprecated(call, "ignores its encoding argument, which OpenVox 9 refuses");
  return compat == 7 && call.arg(4) == "N";
}

/// With the encoding N, a pattern that has a property or a byte beyond ASCII is binary, and Ruby matches it against
/// ASCII alone. This is that pattern with the bytes as characters, which match no more there. Nothing for another.
std::optional<std::string> binary_pattern(std::string_view source) {
  bool binary = !unicode::is_ascii(source);
  const Regex& escape = Regex::get(R"(\\(?:x([89a-fA-F]\h)|([23][0-7]{2})|([pP]\{)|.))", Regex::kMultiline);
  std::string pattern = escape.replace(source, true, [&](std::string& out, const Match& match) {
    const auto hex = match.group(1);
    const auto octal = match.group(2);
    binary = binary || hex || octal || match.group(3);
    if (!hex && !octal) return void(out += match.text());
    out += fmt::format("\\u{:04x}", ruby_integer(hex ? *hex : *octal, hex ? 16 : 8).value());
  });
  return binary ? std::optional(std::move(pattern)) : std::nullopt;
}

const Regex& regex_to_replace(const Call& call, const std::optional<std::string>& binary) {
  const Value& pattern = call.arg(1);
  if (pattern.is(Kind::Regexp)) return pattern.as<Regexp>().regex();
  if (pattern.is(Kind::Type)) {
    // Puppet searches for the source of a Regexp type as a literal string.
    const Regexp* regexp = regexp_of_type(call, pattern);
    return Regex::get(regexp != nullptr ? Regex::escape(regexp->pattern()) : "");
  }
  return Regex::get(binary ? *binary : pattern.as_string(), (has_flag(call, "I") ? Regex::kIgnoreCase : 0) |
                                                                (has_flag(call, "E") ? Regex::kExtended : 0) |
                                                                (has_flag(call, "M") ? Regex::kMultiline : 0));
}

Value substitute_matches(Call& call) {
  const std::optional<std::string> binary = asks_for_bytes(call) ? binary_pattern(call.string(1)) : std::nullopt;
  const Regex& regex = regex_to_replace(call, binary);
  const Value& replacement = call.arg(2);
  const auto write = [&](std::string& out, const Match& match) {
    if (replacement.is_string()) return match.expand(out, replacement.as_string());
    append_display(out, replacement.as_hash().get(match.text()));
  };
  return change_strings(call, call.arg(0), [&](const Value& text) {
    if (binary && !unicode::is_ascii(text.as_string()))
      throw bad_argument(call,
                         "cannot match this pattern as bytes against text beyond ASCII; leave the encoding N out");
    return derived_string(text, regex.replace(text.as_string(), has_flag(call, "G"), write));
  });
}

Value split_at_matches(Call& call) {
  const Regex& regex = regex_of(call, call.arg(1));
  return change_strings(call, call.arg(0), [&](const Value& text) {
    return array_from(regex.split(text.as_string()),
                      [&](std::string_view field) { return derived_string(text, field); });
  });
}

/// The patterns that an array, a Pattern or a Variant offers in turn. Nothing for a single pattern.
std::optional<Array> alternative_patterns(const Value& pattern) {
  if (pattern.is_array()) return pattern.as_array();
  if (!pattern.is(Kind::Type)) return std::nullopt;
  const Type& type = pattern.as<Type>().resolved();
  if (type.is(Sort::Pattern)) return type.parts().values;
  if (type.is(Sort::Variant)) return Array(type.parts().types.begin(), type.parts().types.end());
  return std::nullopt;
}

Value first_match_of(const Call& call, const Value& pattern, const Value& text) {
  check_stack();
  if (const std::optional<Array> alternatives = alternative_patterns(pattern)) {
    for (const Value& alternative : *alternatives) {
      if (Value groups = first_match_of(call, alternative, text); !groups.is_undef()) return groups;
    }
    return {};
  }
  const bool usable = pattern.is(Kind::Type) ? regexp_of_type(call, pattern) != nullptr
                                             : pattern.is_string() || pattern.is(Kind::Regexp);
  if (!usable) throw bad_argument(call, "expects a regular expression, got " + type_label(pattern));
  const std::optional<Match> match = regex_of(call, pattern).search(text.as_string());
  return match ? groups_of(*match, is_byte_string(text)) : Value();
}

Value match_strings(Call& call) {
  return change_strings(call, call.arg(0), [&](const Value& text) { return first_match_of(call, call.arg(1), text); });
}

constexpr Builtin kPatternBuiltins[] = {
    {"regsubst",
     "Variant[String, Array[Variant[String, Sensitive[String]]], Sensitive[Variant[String, Array[String]]]] $target, "
     "String $pattern, Variant[String, Hash[String, String]] $replacement, Optional[Pattern[/^[GEIM]*$/]] $flags?, "
     "Enum['N', 'E', 'S', 'U'] $encoding?",
     substitute_matches, "Replaces the first match, or with the flag G every match."},
    {"regsubst",
     "Variant[String, Array[Variant[String, Sensitive[String]]], Sensitive[Variant[String, Array[String]]]] $target, "
     "Variant[Regexp, Type[Regexp]] $pattern, Variant[String, Hash[String, String]] $replacement, "
     "Pattern[/^G?$/] $flags?",
     substitute_matches},
    {"split", "Variant[String, Sensitive[String]] $text, Variant[String, Regexp, Type[Regexp]] $pattern",
     split_at_matches, "The fields between matches. A String pattern is a regular expression too."},
    {"match", "Variant[String, Array[String]] $text, Any $pattern", match_strings,
     "The first match and its groups, or undef."},
};

}  // namespace

std::span<const Builtin> pattern_builtins() { return kPatternBuiltins; }

}  // namespace bunraku
