#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "support/digest.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/plain_yaml.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

std::string without_separators(std::string_view text) {
  std::string result(text);
  std::erase_if(result, [](char c) { return c == ',' || c == '_'; });
  return result;
}

std::optional<Value> psych_word(std::string_view text) {
  std::array<char, 5> lower{};
  if (text.size() > lower.size()) return std::nullopt;
  std::ranges::transform(text, lower.begin(), to_lower);
  const std::string_view word(lower.data(), text.size());
  if (word.empty() || word == "~" || word == "null") return Value();
  if (word == "yes" || word == "true" || word == "on") return Value::boolean(true);
  if (word == "no" || word == "false" || word == "off") return Value::boolean(false);
  if (word == ".inf" || word == "+.inf") return Value::floating(INFINITY);
  if (word == "-.inf") return Value::floating(-INFINITY);
  if (word == ".nan") return Value::floating(NAN);
  return std::nullopt;
}

/// Ruby's integers have no limit. One that ours cannot hold becomes the string that Ruby would print for it.
std::string long_decimal(std::string_view digits, int base) {
  if (base == 10) return std::string(digits);
  std::string reversed;
  for (const char digit : digits) {
    int carry = digit_value(digit);
    for (size_t at = 0; at < reversed.size() || carry != 0; ++at) {
      if (at == reversed.size()) reversed += '0';
      carry += (reversed[at] - '0') * base;
      reversed[at] = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
  }
  return {reversed.rbegin(), reversed.rend()};
}

/// The base of an unsigned integer, or 0 if `text` is not one.
int psych_integer_base(std::string_view text) {
  if (text.empty() || !is_digit(text.front())) return 0;
  if (text.starts_with("0b")) return has_only(text.substr(2), "01_,") ? 2 : 0;
  if (text.starts_with("0x")) return has_only(text.substr(2), "0123456789abcdefABCDEF_,") ? 16 : 0;
  if (text.starts_with('0')) return has_only(text, "01234567_,") ? 8 : 0;
  if (!has_only(text, "0123456789_,") || !is_digit(text.back())) return 0;
  const auto both_separators = [](char a, char b) { return !is_digit(a) && !is_digit(b); };
  return std::ranges::adjacent_find(text, both_separators) == text.end() ? 10 : 0;
}

std::optional<Value> psych_integer(std::string_view text) {
  const int base = psych_integer_base(without_sign(text));
  if (base == 0) return std::nullopt;
  const std::string digits = without_separators(without_sign(text).substr(base == 2 || base == 16 ? 2 : 0));
  constexpr size_t kLongestConverted = 4096;  // The conversion takes quadratic time.
  if (digits.empty() || digits.size() > kLongestConverted) return std::nullopt;
  const std::string sign = text.starts_with('-') ? "-" : "";
  if (const auto number = plain_integer(sign + digits, base)) return Value::integer(*number);
  return Value::string(sign + long_decimal(digits, base));
}

std::optional<Value> psych_float(std::string_view text) {
  const std::string_view number = without_sign(text);
  const size_t point = number.find('.');
  if (point == std::string_view::npos) return std::nullopt;
  const size_t letter = std::min(number.find_first_of("eE", point), number.size());
  const std::string_view whole = number.substr(0, point);
  const std::string_view fraction = number.substr(point + 1, letter - point - 1);
  if (whole.empty() ? fraction.empty() : !is_digit(whole.front())) return std::nullopt;
  if (!has_only(whole, "0123456789_,") || !has_only(fraction, "0123456789")) return std::nullopt;
  if (letter < number.size()) {
    const std::string_view exponent = number.substr(letter + 1);
    const std::string_view digits = without_sign(exponent);
    if (digits == exponent || !is_numeral(digits)) return std::nullopt;
  }
  return Value::floating(std::strtod(without_separators(text).c_str(), nullptr));
}

/// Psych reads the first field as hours even when there are only two, and its sign applies to that field alone.
std::optional<Value> psych_sexagesimal(std::string_view text) {
  if (!contains(text, ":") || !has_only(without_sign(text), "0123456789_:.") ||
      !Regex::get(R"(\A[-+]?\d[\d_]*(:[0-5]?\d){1,2}(\.[\d_]*)?\z)").matches(text)) {
    return std::nullopt;
  }
  double total = 0;
  double unit = 3600;
  for (const std::string_view field : split(text, ":")) {
    total += std::strtod(without_separators(field).c_str(), nullptr) * unit;
    unit /= 60;
  }
  if (contains(text, ".")) return Value::floating(total);
  constexpr double kLargestExact = 9007199254740992.0;
  if (std::abs(total) >= kLargestExact) return std::nullopt;
  return Value::integer(static_cast<int64_t>(total));
}

bool is_psych_date(std::string_view text) {
  if (text.size() < 8 || text.find('-', 1) != (text.starts_with('-') ? 5 : 4)) return false;
  // Reports hold this form by the thousand, and a small run is not worth loading the regex engine for.
  constexpr std::string_view kReportTime = "0000-00-00T00:00:00.000000000+00:00";
  const auto fits = [](char c, char form) {
    return form == '0' ? is_digit(c) : c == form || (form == '+' && c == '-');
  };
  if (std::ranges::equal(text, kReportTime, fits)) return true;
  return Regex::get(R"(\A\d{4}-(1[012]|0?\d)-([12]\d|3[01]|0?\d)\z)"
                    R"(|\A-?\d{4}-\d\d?-\d\d?([Tt]|\s+)\d\d?:\d\d:\d\d(\.\d*)?(\s*(Z|[-+]\d\d?:?(\d\d)?))?\z)")
      .matches(text);
}

bool is_psych_symbol(std::string_view text) { return text.size() > 1 && text.front() == ':' && !contains(text, "\n"); }

std::string_view psych_symbol_name(std::string_view text) {
  text.remove_prefix(1);
  const size_t closing = text.rfind(text.front());
  if ((text.front() != '"' && text.front() != '\'') || closing == 0) return text;
  return without_prefix(text.substr(1, closing - 1), ":");
}

std::optional<Value> psych_number(std::string_view text) {
  const std::string_view digits = without_sign(text);
  if (digits.empty() || (!is_digit(digits.front()) && digits.front() != '.')) return std::nullopt;
  if (auto number = psych_integer(text)) return number;
  if (auto number = psych_float(text)) return number;
  return psych_sexagesimal(text);
}

Value yaml_symbol(std::string_view name, const YamlOptions& options) {
  if (options.symbols == YamlOptions::Symbols::Name) return Value::string(name);
  return Value::make<YamlSymbol>(name);
}

Value resolve_untagged(std::string_view text, const YamlOptions& options) {
  if (auto word = psych_word(text)) return *word;
  if (auto number = psych_number(text)) return *number;
  if (is_psych_symbol(text)) return yaml_symbol(psych_symbol_name(text), options);
  if (!options.ruby_objects && is_psych_date(text)) {
    throw Error("yaml-date", "YAML reads this value as a date, which Puppet's data cannot hold; put it in quotes");
  }
  return Value::string(text);
}

Value resolve_as_psych(const YamlScalar& scalar, const YamlOptions& options) {
  if (scalar.tag.empty()) return resolve_untagged(scalar.text, options);
  const std::string_view tag = without_prefix(without_prefix(scalar.tag, "tag:yaml.org,2002:"), "!");
  if (tag == "str" || tag == "ruby/string") return Value::string(scalar.text);
  if (tag == "binary") return byte_string(base64_decode_lenient(scalar.text));
  if (tag.starts_with("ruby/sym")) return yaml_symbol(scalar.text, options);
  if (tag.starts_with("ruby/")) {
    if (options.ruby_objects) return Value::string(scalar.text);
    throw Error("yaml-ruby-object", "the tag {} asks for a Ruby object, which data may not hold", scalar.tag);
  }
  Value value = resolve_untagged(scalar.text, options);
  if (tag != "float") return value;
  if (value.is_number()) return Value::floating(value.as_number());
  const std::string text(scalar.text);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (!value.is_string() || *end != '\0')
    throw Error("yaml-not-float", "this value is tagged as a float but is not one");
  return Value::floating(number);
}

/// Whether Psych's patterns may take a scalar for more than `psych_reads_as_string` does.
bool is_doubtful_scalar(std::string_view text) {
  // Psych looks for a word in each line of up to five characters, and folds the long s to an s.
  constexpr size_t kMostBytesInWord = 20;
  if (text.size() <= kMostBytesInWord && (contains(text, '\n') || contains(text, "\u017F"))) return true;
  // It fails on `.e+1`.
  const std::string_view number = without_sign(text);
  return number.starts_with('.') && number.size() > 1 && has_only(number, ".0123456789eE+-") && !is_digit(number[1]);
}

/// Beyond these, versions of Psych differ on separators, and Ruby rounds in its own way.
bool is_simple_number(std::string_view text) {
  constexpr size_t kMostExactDigits = 15;
  return text.size() <= kMostExactDigits && has_only(without_prefix(text, "-"), ".0123456789");
}

}  // namespace

constexpr YamlRules kPsychRules{.resolve = resolve_as_psych, .merge_overrides = true};

bool psych_reads_as_string(std::string_view text) {
  if (!text.empty() && is_alpha(text.front())) return !psych_word(text);
  // Psych takes `0x_` for an integer, and then fails to convert it.
  if (psych_integer_base(without_sign(text)) != 0) return false;
  return !psych_word(text) && !psych_number(text) && !is_psych_symbol(text) && !is_psych_date(text);
}

std::optional<Value> resolve_plain_scalar(const YamlScalar& scalar) {
  if (!scalar.tag.empty() || is_doubtful_scalar(scalar.text)) return std::nullopt;
  if (psych_reads_as_string(scalar.text)) return Value::string(scalar.text);
  if (is_simple_number(scalar.text) && !scalar.text.empty()) return psych_number(scalar.text);
  std::optional<Value> word = psych_word(scalar.text);
  return word && !word->is_float() ? word : std::nullopt;
}

bool YamlSymbol::equals(const Rich& other) const {
  const auto* symbol = dynamic_cast<const YamlSymbol*>(&other);
  return symbol != nullptr && symbol->name_ == name_;
}

}  // namespace bunraku
