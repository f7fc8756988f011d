// Ruby's sprintf, which display.h declares.
#include <cmath>
#include <cstdio>
#include <optional>

#include "support/error.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/display.h"
#include "value/time.h"

namespace bunraku {
namespace {

/// Keeps a mistyped width from filling the memory.
constexpr int64_t kWidestSprintfField = 100'000'000;

struct SprintfField {
  bool left = false;
  bool zero = false;
  bool plus = false;
  bool space = false;
  bool alternate = false;
  std::optional<size_t> width;
  std::optional<size_t> precision;
  const Value* value = nullptr;
  char conversion = '\0';

  std::string sign(bool negative) const {
    if (negative) return "-";
    if (plus) return "+";
    return space ? " " : "";
  }

  size_t room_after(size_t used) const { return width.value_or(0) > used ? width.value_or(0) - used : 0; }

  std::string padded(const std::string& text) const {
    const std::string blanks(room_after(utf8::count(text)), ' ');
    return left ? text + blanks : blanks + text;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error("format-argument", "'%{}' needs {}, and cannot make one of the {} that it was given", conversion,
                wanted, type_label(*value));
  }
};

/// A whole number as a sign and binary digits, since a Float may be far beyond 64 bits.
struct WideInteger {
  bool negative = false;
  uint64_t mantissa = 0;
  int shift = 0;

  static WideInteger of(int64_t number) {
    return {number < 0, number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number)};
  }

  static WideInteger of(double number) {
    if (const auto small = truncate_to_integer(number)) return of(*small);
    const int shift = std::ilogb(number) - 63;
    return {number < 0, static_cast<uint64_t>(std::ldexp(std::fabs(number), -shift)), shift};
  }

  std::string decimal() const {
    return shift == 0 ? std::to_string(mantissa)
                      : fmt::format("{:.0f}", std::ldexp(static_cast<double>(mantissa), shift));
  }

  /// Digits of `bits` bits each. In two's complement the first one stands for ones without end.
  std::string digits(int bits, bool complement) const {
    const uint64_t pattern = complement ? 0 - mantissa : mantissa;
    const auto bit_at = [&](int position) {
      return position >= shift + 64 ? complement : position >= shift && ((pattern >> (position - shift)) & 1) != 0;
    };
    std::string text;
    for (int low = ((shift + 64) / bits + 1) * bits; low >= 0; low -= bits) {
      unsigned digit = 0;
      for (int bit = bits - 1; bit >= 0; --bit) digit = (2 * digit) + (bit_at(low + bit) ? 1 : 0);
      text += "0123456789abcdef"[digit];
    }
    const size_t filler = std::min(text.find_first_not_of(text[0]), text.size());
    return text.substr(complement || filler == text.size() ? filler - 1 : filler);
  }
};

WideInteger integer_argument(const SprintfField& field) {
  const Value& value = *field.value;
  if (value.is_integer()) return WideInteger::of(value.as_integer());
  if (value.is_float() && std::isfinite(value.as_number())) return WideInteger::of(value.as_number());
  if (is_time(value)) return WideInteger::of(as_time(value).whole_seconds());
  if (const auto number = value.is_string() ? ruby_integer(value.as_string()) : std::nullopt) {
    return WideInteger::of(*number);
  }
  field.fail("an integer");
}

int bits_per_digit(char conversion) {
  if (conversion == 'o') return 3;
  if (to_lower(conversion) == 'x') return 4;
  return to_lower(conversion) == 'b' ? 1 : 0;
}

std::string sprintf_integer(const SprintfField& field) {
  const WideInteger number = integer_argument(field);
  const int bits = bits_per_digit(field.conversion);
  // Without a flag that asks for a sign, Ruby writes -255 as ..f01.
  const bool complement = number.negative && bits != 0 && !field.plus && !field.space;
  const bool zero = number.mantissa == 0;
  std::string digits = bits == 0 ? number.decimal() : number.digits(bits, complement);
  const char filler = complement ? digits[0] : '0';
  if (zero && field.precision == 0 && !(field.alternate && bits == 3)) digits.clear();

  std::string head = complement ? "" : field.sign(number.negative);
  if (field.alternate && !zero && bits == 3 && !complement && field.precision.value_or(0) <= digits.size()) head += '0';
  if (field.alternate && !zero && (bits == 1 || bits == 4)) head += {'0', field.conversion};
  if (complement) head += "..";

  size_t fill = field.zero && !field.left ? field.room_after(head.size() + digits.size()) : 0;
  if (field.precision) fill = *field.precision - std::min(*field.precision, digits.size() + (complement ? 2 : 0));
  const std::string text = head + std::string(fill, filler) + digits;
  return field.padded(field.conversion == 'X' ? ascii_upper(text) : text);
}

double float_argument(const SprintfField& field) {
  const Value& value = *field.value;
  if (value.is_number()) return value.as_number();
  if (is_time(value)) return as_time(value).seconds();
  if (const auto number = value.is_string() ? ruby_float(value.as_string()) : std::nullopt) return *number;
  field.fail("a number");
}

/// C rounds the exact binary value, so 2.675 gives 2.67. Up to 14 digits Ruby takes whatever is within the error of
/// its arithmetic to be a tie, and rounds that to even: 2.68. This returns `number` so rounded if it is such a tie.
double round_near_tie(double number, char conversion, int precision) {
  constexpr int kMostDigits = 14;
  constexpr int kLargestExponent = 15;
  if (number == 0 || conversion == 'a') return number;
  const auto exponent = static_cast<int>(std::floor(std::log10(std::fabs(number))));
  const int count = conversion == 'g' ? std::max(precision, 1) : precision + 1 + (conversion == 'f' ? exponent : 0);
  if (count < 1 || count > kMostDigits || std::abs(exponent) > kLargestExponent) return number;

  const double scale = std::pow(10.0, std::abs(exponent));
  double rest = exponent > 0 ? std::fabs(number) / scale : std::fabs(number) * scale;
  const double error = (2 * rest + 7) * 0x1p-52 * std::pow(10.0, count - 1);
  int64_t kept = 0;
  for (int position = 0; position < count; ++position) {
    if (position > 0) rest *= 10;
    kept = (10 * kept) + static_cast<int64_t>(rest);
    rest -= std::floor(rest);
  }
  if (rest > 0.5 + error || rest < 0.5 - error) return number;
  return std::copysign(static_cast<double>(kept + (kept % 2)) * std::pow(10.0, exponent + 1 - count), number);
}

template <class Number>
std::string c_formatted(const std::string& format, int precision, Number number) {
  std::string text(std::snprintf(nullptr, 0, format.c_str(), precision, number), '\0');
  text.resize(std::snprintf(text.data(), text.size() + 1, format.c_str(), precision, number));
  return text;
}

std::string sprintf_float(const SprintfField& field) {
  const double number = float_argument(field);
  if (std::isnan(number)) return field.padded(field.sign(false) + "NaN");
  if (std::isinf(number)) return field.padded(field.sign(number < 0) + "Inf");

  const char style = to_lower(field.conversion);
  const int precision = field.precision ? static_cast<int>(*field.precision) : -1;
  std::string text;
  if (style == 'f' && field.value->is_integer()) {
    text = c_formatted("%.*Lf", precision, std::fabs(static_cast<long double>(field.value->as_integer())));
  } else {
    const double rounded = round_near_tie(number, style, precision < 0 ? 6 : precision);
    text = c_formatted(fmt::format("%{}.*{}", field.alternate ? "#" : "", field.conversion), precision,
                       std::fabs(rounded));
  }
  const std::string sign = field.sign(std::signbit(number));
  if (field.zero && !field.left) text.insert(style == 'a' ? 2 : 0, field.room_after(sign.size() + text.size()), '0');
  return field.padded(sign + text);
}

std::string sprintf_character(const SprintfField& field) {
  const Value& value = *field.value;
  if (value.is_string() && utf8::count(value.as_string()) == 1) return field.padded(std::string(value.as_string()));
  const double code = value.is_number() ? value.as_number() : -1;
  if (!(code >= 0 && code <= 0x10FFFF) || (code >= 0xD800 && code <= 0xDFFF)) field.fail("a single character");
  std::string text;
  utf8::append(text, static_cast<char32_t>(code));
  return field.padded(text);
}

std::string sprintf_string(const SprintfField& field) {
  std::string text = field.conversion == 'p' ? ruby_inspect(*field.value) : ruby_to_s(*field.value);
  if (field.precision) text.resize(utf8::offset_of(text, *field.precision));
  return field.padded(text);
}

class SprintfReader {
 public:
  SprintfReader(std::string_view format, std::span<const Value> arguments) : rest_(format), arguments_(arguments) {}

  std::string run() {
    std::string out;
    for (size_t at = 0; (at = rest_.find('%')) != std::string_view::npos;) {
      out += rest_.substr(0, at);
      rest_.remove_prefix(at + 1);
      out += directive();
    }
    return out.append(rest_);
  }

 private:
  /// A format picks all its arguments in one of these ways.
  enum class Picking : uint8_t { Undecided, InOrder, ByNumber, ByName };

  [[noreturn]] static void fail(std::string_view reason) { throw Error("format-invalid", "the format {}", reason); }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string directive() {
    if (take('%') || rest_.starts_with('\n') || rest_.starts_with('\0')) return "%";
    SprintfField field;
    while (field.conversion == '\0') read_part(field);
    if (!contains("diuoxXbBfeEgGaAcsp", field.conversion)) {
      fail(fmt::format("has an unknown conversion {}; write %% for a percent sign",
                       ruby_quote(std::string{'%', field.conversion})));
    }
    if (field.value == nullptr) field.value = &next_argument();
    if (field.conversion == 's' || field.conversion == 'p') return sprintf_string(field);
    if (field.conversion == 'c') return sprintf_character(field);
    return contains("feEgGaA", field.conversion) ? sprintf_float(field) : sprintf_integer(field);
  }

  void read_part(SprintfField& field) {
    if (rest_.empty() || rest_[0] == '\0') fail("ends within a directive; write %% for a percent sign");
    if (rest_[0] != '0' && is_digit(rest_[0])) {
      const int64_t number = read_number();
      return take('$') ? set_value(field, numbered_argument(number)) : set_width(field, number);
    }
    const char c = rest_[0];
    rest_.remove_prefix(1);
    switch (c) {
      case '-': return set_flag(field, field.left);
      case '0': return set_flag(field, field.zero);
      case '+': return set_flag(field, field.plus);
      case ' ': return set_flag(field, field.space);
      case '#': return set_flag(field, field.alternate);
      case '*': return set_width(field, starred_number());
      case '.': return set_precision(field, take('*') ? starred_number() : read_number());
      case '<': return set_value(field, named_argument('>'));
      case '{': field.conversion = 's'; return set_value(field, named_argument('}'));
      default: field.conversion = c;
    }
  }

  static void set_flag(const SprintfField& field, bool& flag) {
    if (field.width || field.precision) fail("has a flag after a width or precision");
    flag = true;
  }

  static void set_width(SprintfField& field, int64_t width) {
    if (field.width || field.precision) fail("has a width after a width or precision");
    field.left = field.left || width < 0;
    field.width = std::abs(width);
  }

  static void set_precision(SprintfField& field, int64_t precision) {
    if (field.precision) fail("gives a precision twice");
    if (precision >= 0) field.precision = precision;
  }

  static void set_value(SprintfField& field, const Value& value) {
    if (field.value != nullptr) fail("names two arguments in one directive");
    field.value = &value;
  }

  static int64_t within_limit(double number) {
    if (!(std::fabs(number) <= kWidestSprintfField)) fail("has a width or precision that is too large");
    return static_cast<int64_t>(number);
  }

  int64_t read_number() {
    int64_t number = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
      number = within_limit(static_cast<double>((10 * number) + (rest_[0] - '0')));
    }
    return number;
  }

  int64_t starred_number() {
    const std::string_view start = rest_;
    const int64_t position = read_number();
    const bool numbered = take('$');
    if (!numbered) rest_ = start;
    const Value& value = numbered ? numbered_argument(position) : next_argument();
    if (!value.is_number()) fail("needs a number for its *, not " + a_type_label(value));
    return within_limit(value.as_number());
  }

  void pick(Picking way) {
    if (picking_ != Picking::Undecided && picking_ != way) fail("mixes plain, numbered or named arguments");
    picking_ = way;
  }

  const Value& argument(size_t index) const {
    if (index >= arguments_.size()) fail(fmt::format("needs more arguments than the {} given", arguments_.size()));
    return arguments_[index];
  }

  const Value& next_argument() {
    pick(Picking::InOrder);
    return argument(next_++);
  }

  const Value& numbered_argument(int64_t number) {
    pick(Picking::ByNumber);
    return argument(number - 1);
  }

  const Value& named_argument(char closer) {
    pick(Picking::ByName);
    const size_t end = rest_.find(closer);
    if (end == std::string_view::npos) fail(fmt::format("has a name without its closing {}", closer));
    if (arguments_.size() != 1 || !arguments_[0].is_hash()) fail("uses names, so it needs one Hash as its argument");
    const std::string_view name = rest_.substr(0, end);
    const Value* value = arguments_[0].as_hash().find(name);
    if (value == nullptr) fail(fmt::format("uses the name '{}', which the Hash lacks", name));
    rest_.remove_prefix(end + 1);
    return *value;
  }

  std::string_view rest_;
  std::span<const Value> arguments_;
  size_t next_ = 0;
  Picking picking_ = Picking::Undecided;
};

}  // namespace

std::string ruby_sprintf(std::string_view format, std::span<const Value> arguments) {
  return SprintfReader(format, arguments).run();
}

}  // namespace bunraku
