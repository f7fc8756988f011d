// The formats of `String.new` for values that are not containers.

#include "value/conversion/format.h"

#include <algorithm>

#include "support/unicode.h"
#include "value/binary.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/regexp.h"
#include "value/types/printer.h"

namespace bunraku::types {
namespace {

constexpr std::string_view kNumberLetters = "dxXobBeEfgGaA";

/// Ruby's `sprintf` with the flags as they were written, and this letter.
std::string printed(const Format& format, char letter, const Value& value) {
  return ruby_sprintf(format.text.substr(0, format.text.size() - 1) + letter, {&value, 1});
}

std::string printed(const Format& format, std::string_view text) { return printed(format, 's', Value::string(text)); }

/// Heeds only the width, the precision and the flag `-`.
std::string fitted(const Format& format, std::string_view text) {
  if (format.precision) text = text.substr(0, utf8::offset_of(text, *format.precision));
  const size_t length = utf8::count(text);
  const std::string padding(std::max(format.width.value_or(0), length) - length, ' ');
  return format.has('-') ? std::string(text) + padding : padding + std::string(text);
}

std::string quoted_if(bool wanted, std::string_view text) {
  return wanted ? fmt::format("\"{}\"", text) : std::string(text);
}

std::string format_undef(const Format& format) {
  const bool alternative = format.alternative();
  if (contains(kNumberLetters, format.letter)) return "NaN";
  switch (format.letter) {
    case 'n': return alternative ? "null" : "nil";
    case 'u': return alternative ? "undefined" : "undef";
    case 'v': return "n/a";
    case 'V': return "N/A";
    case 's': return quoted_if(alternative, "");
    case 'p': return quoted_if(alternative, "undef");
    default: throw format.unsuitable("Undef", "nudxXobBeEfgGaAvVsp");
  }
}

std::string format_default(const Format& format) {
  if (!contains("dDsp", format.letter)) throw format.unsuitable("Default", "dDsp");
  return quoted_if(format.alternative(), format.letter == 'D' ? "Default" : "default");
}

std::string format_character(int64_t code_point, const Format& format) {
  constexpr int64_t kLastCodePoint = 0x10FFFF;
  if (code_point < 0 || code_point > kLastCodePoint)
    throw Error("string-format", "{} is not the number of a character", code_point);
  std::string character;
  utf8::append(character, static_cast<char32_t>(code_point));
  return printed(format, quoted_if(format.alternative(), character));
}

std::string format_number(const Value& number, const Format& format) {
  const char letter = format.letter;
  if (contains(kNumberLetters, letter) || letter == 'p') return printed(format, letter, number);
  if (letter == 's') return printed(format, quoted_if(format.alternative(), display(number)));
  if (letter == 'c' && number.is_integer()) return format_character(number.as_integer(), format);
  throw format.unsuitable(type_label(number), number.is_integer() ? "dxXobBeEfgGaAspc" : "dxXobBeEfgGaAsp");
}

std::string format_boolean(bool truth, const Format& format) {
  const char letter = format.letter;
  if (contains(kNumberLetters, letter)) return format_number(Value::integer(truth ? 1 : 0), format);
  if (!contains("tTyYsp", letter)) throw format.unsuitable("Boolean", "tTyYdxXobBeEfgGaAsp");
  std::string word = truth ? "true" : "false";
  if (to_lower(letter) == 'y') word = truth ? "yes" : "no";
  if (is_upper(letter)) word[0] = to_upper(word[0]);
  if (format.alternative() && !contains("sp", letter)) word.resize(1);
  return fitted(format, word);
}

std::string changed_string(std::string_view text, const Format& format) {
  switch (format.letter) {
    case 'c': return unicode::capitalize(text);
    case 'u': return unicode::upcase(text);
    case 'd': return unicode::downcase(text);
    case 't': return std::string(trim(text));
    case 'C': {
      std::vector<std::string> segments;
      for (const std::string_view segment : split(text, "::")) segments.push_back(unicode::capitalize(segment));
      while (!segments.empty() && segments.back().empty()) segments.pop_back();
      return join(segments, "::");
    }
    default: throw format.unsuitable("String", "cCudspt");
  }
}

std::string format_string(std::string_view text, const Format& format) {
  if (format.letter == 's') return printed(format, text);
  if (format.letter == 'p') return fitted(format, quote_string(text, format.alternative()));
  const std::string changed = changed_string(text, format);
  return format.alternative() ? fitted(format, quote_string(changed)) : printed(format, changed);
}

/// Ruby's `inspect` for a string that has no encoding.
std::string quoted_bytes(std::string_view bytes) {
  std::string quoted = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const std::string one = ruby_quote(bytes.substr(i, 1));
    if (bytes[i] == '#' && i + 1 < bytes.size() && contains("{$@", bytes[i + 1])) quoted += '\\';
    quoted += one.starts_with("\"\\u") ? fmt::format("\\x{:02X}", bytes[i]) : one.substr(1, one.size() - 2);
  }
  return quoted + '"';
}

std::string binary_string(const Binary& binary, const Format& format) {
  constexpr size_t kLineLength = 60;
  std::string encoded = binary.to_string();
  switch (format.letter) {
    case 'B': return encoded;
    case 'u': return replace_all(replace_all(encoded, "+", "-"), "/", "_");
    case 't': return "Binary";
    case 'T': return "BINARY";
    case 'b': {
      std::string lines;
      for (size_t start = 0; start < encoded.size(); start += kLineLength)
        lines += encoded.substr(start, kLineLength) + '\n';
      return lines;
    }
    case 's':
      if (!format.alternative() && utf8::find_invalid(binary.bytes()))
        throw Error("string-format", "the Binary is not UTF-8 text, so '%s' cannot show it");
      return binary.bytes();
    default: throw format.unsuitable("Binary", "bButTsp");
  }
}

std::string format_binary(const Binary& binary, const Format& format) {
  if (format.letter == 'p') return "Binary(\"" + printed(format, binary.to_string()) + "\")";
  const std::string text = binary_string(binary, format);
  return printed(format, format.alternative() ? quoted_bytes(text) : text);
}

/// Regexps, types and URIs know two letters: `%s` for the bare string, and `%p` for how code writes them.
std::string format_written(const Value& value, const Format& format) {
  if (!contains("sp", format.letter)) throw format.unsuitable(type_label(value), "sp");
  if (format.letter == 'p') return value.is(Kind::Uri) ? print(value, {}) : printed(format, display(value));
  const auto* regexp = value.get_if<Regexp>();
  const std::string text = regexp != nullptr ? regexp->pattern() : value.as_rich().to_string();
  if (!format.alternative()) return printed(format, text);
  return printed(format, value.is(Kind::Type) ? quoted_if(true, text) : quote_string(text));
}

std::string format_object(const Value& value, const Format& format, std::optional<int> depth) {
  if (!contains("spq", format.letter)) throw format.unsuitable(type_label(value), "spq");
  if (format.letter != 'p') return value.as_rich().to_string();
  return value.is(Kind::Object) ? print(value, {.depth = depth}) : quote_string(value.as_rich().to_string());
}

std::string double_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (const size_t special = std::string_view("\t\n\r\"$\\").find(c); special != std::string_view::npos) {
      quoted += {'\\', "tnr\"$\\"[special]};
    } else {
      quoted += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{{{:X}}}", c) : std::string(1, c);
    }
  }
  return quoted + '"';
}

}  // namespace

Format Format::parse(std::string_view text) {
  constexpr size_t kMostDigits = 7;
  Format format{.text = std::string(text)};
  std::string_view rest = without_prefix(text, "%");
  const auto take = [&](std::string_view allowed) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(allowed));
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto take_number = [&]() -> std::optional<size_t> {
    const std::string_view digits = take("0123456789");
    if (digits.size() > kMostDigits) throw Error("string-format", "the format '{}' is too wide", text);
    return digits.empty() ? std::nullopt : std::optional(std::stoul(std::string(digits)));
  };
  format.flags = take(" \t\n[+#0{<(|-");
  format.width = take_number();
  const bool has_point = rest.starts_with('.');
  rest = without_prefix(rest, ".");
  if (has_point) format.precision = take_number();
  if (!text.starts_with('%') || rest.size() != 1 || !is_alpha(rest[0]) || has_point != format.precision.has_value()) {
    throw Error("string-format", "'{}' is not a format", text)
        .note("a format is %, flags, a width, a precision and a letter, as in '%-8.2f'");
  }
  format.letter = rest[0];

  const auto repeats = [&](char flag) { return format.flags.find(flag) != format.flags.rfind(flag); };
  const auto is_bracket = [](char flag) { return contains("[{(<|", flag); };
  if (std::ranges::any_of(format.flags, repeats) || std::ranges::count_if(format.flags, is_bracket) > 1) {
    throw Error("string-format", "the format '{}' repeats a flag, or has more than one kind of bracket", text);
  }
  return format;
}

Error Format::unsuitable(std::string_view type, std::string_view letters) const {
  return Error("string-format", "the format '{}' does not suit a value of type {}, whose letters are {}", text, type,
               letters);
}

std::string format_single(const Value& value, const Format& format, std::optional<int> depth) {
  switch (value.kind()) {
    case Kind::Undef: return fitted(format, format_undef(format));
    case Kind::Default: return fitted(format, format_default(format));
    case Kind::Boolean: return format_boolean(value.as_boolean(), format);
    case Kind::Integer:
    case Kind::Float: return format_number(value, format);
    case Kind::String: return format_string(value.as_string(), format);
    case Kind::Binary: return format_binary(value.as<Binary>(), format);
    case Kind::Regexp:
    case Kind::Type:
    case Kind::Uri: return format_written(value, format);
    case Kind::Object:
    case Kind::Runtime: return format_object(value, format, depth);
    default: return printed(format, format.letter, value);
  }
}

}  // namespace bunraku::types

namespace bunraku {

std::string quote_string(std::string_view text, bool always_double) {
  if (always_double || std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
    return types::double_quoted(text);
  }
  std::string quoted = "'";
  for (size_t i = 0; i < text.size(); ++i) {
    // Puppet passes a backslash and what follows it through as they are.
    if (text[i] == '\\' && i + 1 < text.size()) {
      quoted += text[i++];
    } else if (text[i] == '\'') {
      quoted += '\\';
    }
    quoted += text[i];
  }
  return quoted + '\'';
}

}  // namespace bunraku
