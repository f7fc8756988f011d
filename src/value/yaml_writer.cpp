#include <cmath>

#include "support/digest.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"
#include "value/yaml_emitter.h"
#include "value/yaml_lines.h"

namespace bunraku {
namespace {

struct YamlTagged final : Rich {
  static constexpr Kind kKind = Kind::Runtime;

  YamlTagged(std::string given_tag, Value given_contents)
      : tag(std::move(given_tag)), contents(std::move(given_contents)) {}
  Kind kind() const override { return kKind; }
  std::string to_string() const override { return ruby_to_s(contents); }

  std::string tag;
  Value contents;
};

/// Whether a line starts with a character that is not part of a word, and has no double quote after that.
bool starts_with_punctuation(std::string_view text) {
  if (text.empty()) return false;
  if (static_cast<unsigned char>(text.front()) >= 0x80 || text.ends_with('\n')) {
    return Regex::get(R"(^[^[:word:]][^"]*$)").matches(text);
  }
  return !is_word(text.front()) && !contains(text.substr(1), "\"");
}

/// Such as 089, which other readers would try as an octal number.
bool looks_like_bad_octal(std::string_view text) {
  const size_t other = text.find_first_not_of("01234567");
  return text.starts_with('0') && other != std::string_view::npos && is_digit(text[other]);
}

/// The style that Psych asks for. libyaml quotes further where the syntax needs it.
YamlEmitter::Style psych_style(std::string_view text) {
  const size_t line_end = text.find('\n');
  if (line_end != std::string_view::npos && text.substr(line_end) != "\n" && text.substr(line_end) != "\n\n") {
    return YamlEmitter::Style::Literal;
  }
  if (text == "y" || text == "n" || starts_with_punctuation(text)) return YamlEmitter::Style::DoubleQuoted;
  if (!psych_reads_as_string(text) || looks_like_bad_octal(text)) return YamlEmitter::Style::SingleQuoted;
  return YamlEmitter::Style::Plain;
}

std::string yaml_float(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number > 0 ? ".inf" : "-.inf";
  return format_float(number);
}

class YamlWriter {
 public:
  std::string write_document(const Value& value) {
    write(value, nullptr, 0);
    return emitter_.finish();
  }

 private:
  /// That of a hash's keys, where it is known.
  using Indent = std::optional<size_t>;

  void write(const Value& value, const char* tag, Indent indent = {}) {
    check_stack();
    switch (value.kind()) {
      case Kind::Undef: write_plain("", tag); break;
      case Kind::Default: write_plain(":default", tag); break;
      case Kind::Boolean:
      case Kind::Integer: write_plain(ruby_to_s(value), tag); break;
      case Kind::Float: write_plain(yaml_float(value.as_number()), tag); break;
      case Kind::String: write_string(value.as_string(), tag); break;
      case Kind::Array: write_array(value.as_array(), tag); break;
      case Kind::Hash: write_hash(value.as_hash(), tag, indent); break;
      default: write_rich(value, tag, indent);
    }
  }

  void write_rich(const Value& value, const char* tag, Indent indent) {
    if (const auto* tagged = value.get_if<YamlTagged>()) {
      write(tagged->contents, tagged->tag.c_str(), indent);
    } else if (const auto* symbol = YamlSymbol::from(value)) {
      write_plain(":" + symbol->to_string(), tag);
    } else {
      write_string(value.as_rich().to_string(), tag);
    }
  }

  void write_scalar(std::string_view text, const char* tag, bool may_quote, YamlEmitter::Style style) {
    emitter_.scalar({text, tag, tag == nullptr, tag == nullptr && may_quote, style});
  }

  void write_plain(std::string_view text, const char* tag) {
    write_scalar(text, tag, false, YamlEmitter::Style::Plain);
  }

  void write_string(std::string_view text, const char* tag) {
    if (utf8::find_invalid(text)) {
      write_scalar(base64_encode(text), "!binary", false, YamlEmitter::Style::Literal);
    } else if (text == "<<") {
      write_scalar(text, "tag:yaml.org,2002:str", false, YamlEmitter::Style::SingleQuoted);
    } else {
      write_scalar(text, tag, true, psych_style(text));
    }
  }

  void write_array(const Array& items, const char* tag) {
    emitter_.begin_sequence(tag);
    for (const Value& item : items) write(item, nullptr);
    emitter_.end_sequence();
  }

  void write_hash(const Hash& entries, const char* tag, Indent indent) {
    emitter_.begin_mapping(tag);
    for (size_t position = 0; position < entries.size(); ++position) {
      const auto& [key, value] = entries.entry(position);
      const auto lines = indent && position >= 2 ? lines_.entry(key, value, *indent) : std::nullopt;
      if (lines && emitter_.add_entries(*lines)) continue;
      write(key, nullptr);
      write(value, nullptr, indent && value.is_hash() && lines_.is_simple_key(key) ? Indent(*indent + 2) : Indent());
    }
    emitter_.end_mapping();
  }

  YamlEmitter emitter_{YamlEmitter::Options()};
  YamlLines lines_{psych_style};
};

}  // namespace

std::string to_yaml(const Value& value) { return YamlWriter().write_document(value); }

Value yaml_tagged(std::string tag, Value contents) {
  return Value::make<YamlTagged>(std::move(tag), std::move(contents));
}

}  // namespace bunraku
