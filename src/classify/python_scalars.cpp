#include "classify/python_scalars.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <optional>

#include "classify/python_text.h"
#include "support/digest.h"
#include "support/error.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kPythonDigits = "0123456789_";
constexpr size_t kLongestPythonWord = 5;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) { return contains(words, text); }

bool is_run_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

std::string_view unsigned_part(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

std::optional<Value> python_word(std::string_view text) {
  if (text.size() > kLongestPythonWord || (!text.empty() && !contains("~nNyYtToOfF.+-", text.substr(0, 1))))
    return std::nullopt;
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Value();
  if (is_one_of(text, {"yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return Value::boolean(true);
  if (is_one_of(text, {"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return Value::boolean(false);
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return Value::floating(NAN);
  if (!is_one_of(unsigned_part(text), {".inf", ".Inf", ".INF"})) return std::nullopt;
  return Value::floating(text.starts_with('-') ? -INFINITY : INFINITY);
}

/// An integer of any size, built from its most significant digit down.
class GrowingInteger {
 public:
  void append(int base, int64_t digit) {
    int64_t carry = digit;
    for (size_t at = 0; at < reversed_.size() || carry != 0; ++at) {
      if (at == reversed_.size()) reversed_ += '0';
      carry += (reversed_[at] - '0') * base;
      reversed_[at] = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
  }

  void append_digits(int base, std::string_view digits) {
    for (const char c : digits) {
      if (c != '_') append(base, digit_value(c));
    }
  }

  Value value(bool negative) const {
    const std::string text = (negative ? "-" : "") + std::string(reversed_.rbegin(), reversed_.rend());
    if (const auto number = plain_integer(text)) return Value::integer(*number);
    return Value::make<PythonScalar>(PythonScalar::Sort::LongInteger, text, text);
  }

 private:
  std::string reversed_ = "0";
};

/// The fields after the first in a base 60 number, such as `12:30:45`.
bool are_minutes(std::string_view text) {
  const std::vector<std::string_view> fields = split(text, ":");
  return !fields.empty() && std::ranges::all_of(fields, [](std::string_view field) {
    return is_numeral(field) && (field.size() == 1 || (field.size() == 2 && field[0] <= '5'));
  });
}

std::optional<Value> python_integer(std::string_view text) {
  constexpr size_t kLongestInteger = 4300;  // Python's own limit: the conversion takes quadratic time.
  const std::string_view digits = unsigned_part(text);
  if (digits.size() > kLongestInteger) return std::nullopt;
  const size_t colon = digits.find(':');
  GrowingInteger number;
  if (digits.starts_with("0b") && is_run_of(digits.substr(2), "01_")) {
    number.append_digits(2, digits.substr(2));
  } else if (digits.starts_with("0x") && is_run_of(digits.substr(2), "0123456789abcdefABCDEF_")) {
    number.append_digits(16, digits.substr(2));
  } else if (digits.starts_with('0')) {
    if (!is_run_of(digits, "01234567_")) return std::nullopt;
    number.append_digits(8, digits);
  } else if (!is_run_of(digits.substr(0, colon), kPythonDigits)) {
    return std::nullopt;
  } else {
    number.append_digits(10, digits.substr(0, colon));
    if (colon != std::string_view::npos) {
      if (!are_minutes(digits.substr(colon + 1))) return std::nullopt;
      for (const std::string_view field : split(digits.substr(colon + 1), ":"))
        number.append(60, *plain_integer(field));
    }
  }
  return number.value(text.starts_with('-'));
}

bool is_python_float(std::string_view text) {
  const std::string_view number = unsigned_part(text);
  const size_t point = number.find('.');
  if (point == std::string_view::npos) return false;
  const size_t letter = std::min(number.find_first_of("eE", point), number.size());
  const std::string_view whole = number.substr(0, point);
  const std::string_view fraction = number.substr(point + 1, letter - point - 1);
  if (!fraction.empty() && !is_run_of(fraction, kPythonDigits)) return false;
  if (letter < number.size()) {
    const std::string_view exponent = number.substr(letter + 1);
    if (unsigned_part(exponent) == exponent || !is_numeral(exponent.substr(1))) return false;
  }
  if (whole.empty()) return number == text && !fraction.empty() && is_digit(fraction.front());
  const size_t colon = whole.find(':');
  return is_run_of(whole.substr(0, colon), kPythonDigits) &&
         (colon == std::string_view::npos || (letter == number.size() && are_minutes(whole.substr(colon + 1))));
}

Value python_float_value(std::string_view text) {
  const std::string number = replace_all(unsigned_part(text), "_", "");
  const std::vector<std::string_view> fields = split(number, ":");
  double total = 0;
  double unit = 1;
  for (auto field = fields.rbegin(); field != fields.rend(); ++field, unit *= 60) {
    total += std::strtod(std::string(*field).c_str(), nullptr) * unit;
  }
  return Value::floating(text.starts_with('-') ? -total : total);
}

std::optional<Value> python_number(std::string_view text) {
  const std::string_view digits = unsigned_part(text);
  if (digits.empty() || (!is_digit(digits.front()) && digits.front() != '.')) return std::nullopt;
  if (is_python_float(text)) return python_float_value(text);
  return python_integer(text);
}

std::optional<Match> match_python_time(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || !is_numeral(text.substr(0, 4))) return std::nullopt;
  return Regex::get(
             R"(\A(\d{4})-(?=\d\d-\d\d\z|.*:)(\d\d?)-(\d\d?))"
             R"((?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?)?\z)")
      .search(text);
}

Value python_time_value(const Match& match) {
  const auto field = [&](size_t group) { return plain_integer(match.group(group).value_or("")).value_or(0); };
  std::string text = fmt::format("{:04}-{:02}-{:02}", field(1), field(2), field(3));
  std::string fields = fmt::format("{}, {}, {}", field(1), field(2), field(3));
  if (!match.group(4))
    return Value::make<PythonScalar>(PythonScalar::Sort::Date, text, "datetime.date(" + fields + ")");

  text += fmt::format(" {:02}:{:02}:{:02}", field(4), field(5), field(6));
  fields += fmt::format(", {}, {}", field(4), field(5));
  const std::string micro = fmt::format("{:0<6}", match.group(7).value_or("").substr(0, 6));
  if (field(6) != 0 || micro != "000000") fields += fmt::format(", {}", field(6));
  if (micro != "000000") {
    text += "." + micro;
    fields += ", " + micro.substr(micro.find_first_not_of('0'));
  }
  if (match.group(8)) {
    const bool behind = match.group(9) == "-" && field(10) + field(11) != 0;
    text += fmt::format("{}{:02}:{:02}", behind ? '-' : '+', field(10), field(11));
  }
  return Value::make<PythonScalar>(PythonScalar::Sort::Time, text, "datetime.datetime(" + fields + ")");
}

Value resolve_python_plain(std::string_view text) {
  if (auto word = python_word(text)) return *word;
  if (auto number = python_number(text)) return *number;
  if (const auto time = match_python_time(text)) return python_time_value(*time);
  return Value::string(text);
}

Value python_bytes(std::string_view encoded) {
  std::string bytes = base64_decode_lenient(encoded);
  std::string repr = python_bytes_repr(bytes);
  return Value::make<PythonScalar>(PythonScalar::Sort::Bytes, std::move(bytes), std::move(repr));
}

Value resolve_as_python(const YamlScalar& scalar, const YamlOptions& /*options*/) {
  if (scalar.tag.empty() || scalar.tag == "!") return resolve_python_plain(scalar.text);
  const std::string_view tag = without_prefix(scalar.tag, "tag:yaml.org,2002:");
  if (tag == "str") return Value::string(scalar.text);
  if (tag == "null") return {};
  if (tag == "binary") return python_bytes(scalar.text);
  if (!is_one_of(tag, {"int", "float", "bool", "timestamp"})) {
    throw Error("yaml-unknown-tag", "the tag {} has no meaning in an inventory", scalar.tag)
        .note("a value that starts with ! must be in quotes");
  }
  Value value = resolve_python_plain(tag == "bool" ? ascii_lower(scalar.text) : std::string(scalar.text));
  if (tag == "float" && value.is_number()) return Value::floating(value.as_number());
  const PythonScalar* special = PythonScalar::from(value);
  const bool is_long = special != nullptr && special->sort() == PythonScalar::Sort::LongInteger;
  if (tag == "int" && (value.is_integer() || is_long)) return value;
  if ((tag == "bool" && value.is_boolean()) || (tag == "timestamp" && special != nullptr && !is_long)) return value;
  throw Error("yaml-wrong-tag", "this value is tagged !!{} but is not one", tag);
}

}  // namespace

constexpr YamlRules kPythonRules{.resolve = resolve_as_python, .merge_overrides = false, .strict = true};

bool python_reads_as_string(std::string_view text) {
  if (text.size() > kLongestPythonWord && is_alpha(text.front())) return true;
  if (text.size() <= 2 && is_one_of(text, {"<<", "=", "!", "&", "*"})) return false;
  return !python_word(text) && !python_number(text) && !match_python_time(text);
}

const PythonScalar* PythonScalar::from(const Value& value) {
  return value.is(kKind) ? dynamic_cast<const PythonScalar*>(&value.as_rich()) : nullptr;
}

bool PythonScalar::equals(const Rich& other) const {
  const auto* scalar = dynamic_cast<const PythonScalar*>(&other);
  return scalar != nullptr && scalar->sort_ == sort_ && scalar->text_ == text_;
}

}  // namespace bunraku
