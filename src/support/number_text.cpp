#include "support/number_text.h"

#include <charconv>
#include <cstdlib>
#include <string>

#include "support/text.h"

namespace bunraku {
namespace {

bool is_digit_in(char c, int base) { return digit_value(c) < base; }

/// Moves a number from the front of a string to `plain`, in the form that the C library reads.
struct NumberReader {
  std::string_view rest;
  std::string plain = {};

  void sign() {
    if (rest.starts_with('-')) plain += '-';
    if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
  }

  bool prefix(char letter) {
    if (rest.size() < 2 || rest[0] != '0' || to_lower(rest[1]) != letter) return false;
    rest.remove_prefix(2);
    return true;
  }

  /// One underscore may stand between two digits.
  bool digits(int base) {
    if (rest.empty() || !is_digit_in(rest[0], base)) return false;
    while (!rest.empty() && is_digit_in(rest[0], base)) {
      plain += rest[0];
      rest.remove_prefix(rest.size() > 2 && rest[1] == '_' && is_digit_in(rest[2], base) ? 2 : 1);
    }
    return true;
  }

  /// A fraction or an exponent: taken only if digits follow the mark.
  bool marked_digits(char mark, int base) {
    if (rest.empty() || to_lower(rest[0]) != mark) return false;
    NumberReader part{rest.substr(1)};
    if (mark != '.') part.sign();
    if (!part.digits(base)) return false;
    plain += mark + part.plain;
    rest = part.rest;
    return true;
  }

  bool decimal_float() {
    const bool whole = digits(10);
    if (!marked_digits('.', 10) && !whole) return false;
    marked_digits('e', 10);
    return true;
  }

  bool hexadecimal_float() {
    plain += "0x";
    if (!digits(16)) return false;
    const bool fraction = marked_digits('.', 16);
    return marked_digits('p', 10) || !fraction;
  }

  int prefixed_base(int given) {
    for (const auto& [letter, base] : {std::pair{'x', 16}, {'b', 2}, {'o', 8}, {'d', 10}}) {
      if ((given == 0 || given == base) && prefix(letter)) return base;
    }
    if (given != 0) return given;
    return rest.starts_with('0') ? 8 : 10;
  }

  double floating() const { return std::strtod(plain.c_str(), nullptr); }
};

}  // namespace

std::optional<int64_t> plain_integer(std::string_view text, int base) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> ruby_integer(std::string_view text, int base) {
  NumberReader reader{trim(text)};
  reader.sign();
  base = reader.prefixed_base(base);
  return reader.digits(base) && reader.rest.empty() ? plain_integer(reader.plain, base) : std::nullopt;
}

std::optional<double> ruby_float(std::string_view text) {
  NumberReader reader{trim(text)};
  reader.sign();
  const bool found = reader.prefix('x') ? reader.hexadecimal_float() : reader.decimal_float();
  if (!found || !reader.rest.empty()) return std::nullopt;
  return reader.floating();
}

std::optional<int64_t> leading_integer(std::string_view text) {
  NumberReader reader{trim(text)};
  reader.sign();
  reader.prefix('d');
  return reader.digits(10) ? plain_integer(reader.plain) : 0;
}

double leading_float(std::string_view text) {
  NumberReader reader{trim(text)};
  reader.sign();
  return reader.decimal_float() ? reader.floating() : 0;
}

std::optional<int64_t> truncate_to_integer(double number) {
  if (number >= -0x1p63 && number < 0x1p63) return static_cast<int64_t>(number);
  return std::nullopt;
}

}  // namespace bunraku
