#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bunraku {

/// Ruby's `Integer(text, base)`: space around it, a sign, single underscores, and with base 0 the prefixes 0x, 0b, 0o,
/// 0d and 0. Nothing if the string is anything else, or does not fit in 64 bits.
std::optional<int64_t> ruby_integer(std::string_view text, int base = 0);
/// Nothing but digits in `base`, perhaps after a minus sign, that fit in 64 bits.
std::optional<int64_t> plain_integer(std::string_view text, int base = 10);

/// Ruby's `Float(text)`. Nothing if the string is not a number; infinity if it is too large.
std::optional<double> ruby_float(std::string_view text);

/// Ruby's `String#to_i`: the decimal number that the string starts with, or 0. Nothing if it does not fit in 64 bits.
std::optional<int64_t> leading_integer(std::string_view text);
/// Ruby's `String#to_f`.
double leading_float(std::string_view text);

/// `number` without its fraction, if that fits in 64 bits.
std::optional<int64_t> truncate_to_integer(double number);

}  // namespace bunraku
