#include <yaml.h>

#include <cmath>
#include <new>

#include "support/digest.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/psych_scalars.h"
#include "value/yaml.h"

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

const yaml_char_t* yaml_bytes(const char* text) { return reinterpret_cast<const yaml_char_t*>(text); }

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
yaml_scalar_style_t psych_style(std::string_view text) {
  const size_t line_end = text.find('\n');
  if (line_end != std::string_view::npos && text.substr(line_end) != "\n" && text.substr(line_end) != "\n\n") {
    return YAML_LITERAL_SCALAR_STYLE;
  }
  if (text == "y" || text == "n" || starts_with_punctuation(text)) return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (!psych_reads_as_string(text) || looks_like_bad_octal(text)) return YAML_SINGLE_QUOTED_SCALAR_STYLE;
  return YAML_PLAIN_SCALAR_STYLE;
}

std::string yaml_float(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number > 0 ? ".inf" : "-.inf";
  return format_float(number);
}

class YamlWriter {
 public:
  YamlWriter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    const auto append = [](void* out, unsigned char* bytes, size_t size) {
      static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &out_);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string write_document(const Value& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 0));
    write(value, nullptr);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return std::move(out_);
  }

 private:
  void emit(int initialized) {
    if (initialized != 0 && yaml_emitter_emit(&emitter_, &event_) != 0) return;
    throw Error("yaml-unwritable", "cannot write YAML: {}",
                emitter_.problem != nullptr ? emitter_.problem : "a text is not valid UTF-8");
  }

  void write(const Value& value, const char* tag) {
    check_stack();
    switch (value.kind()) {
      case Kind::Undef: write_plain("", tag); break;
      case Kind::Default: write_plain(":default", tag); break;
      case Kind::Boolean:
      case Kind::Integer: write_plain(ruby_to_s(value), tag); break;
      case Kind::Float: write_plain(yaml_float(value.as_number()), tag); break;
      case Kind::String: write_string(value.as_string(), tag); break;
      case Kind::Array: write_array(value.as_array(), tag); break;
      case Kind::Hash: write_hash(value.as_hash(), tag); break;
      default: write_rich(value, tag);
    }
  }

  void write_rich(const Value& value, const char* tag) {
    if (const auto* tagged = dynamic_cast<const YamlTagged*>(&value.as_rich())) {
      write(tagged->contents, tagged->tag.c_str());
    } else if (const auto* symbol = YamlSymbol::from(value)) {
      write_plain(":" + symbol->to_string(), tag);
    } else {
      write_string(value.as_rich().to_string(), tag);
    }
  }

  void write_scalar(std::string_view text, const char* tag, bool may_quote, yaml_scalar_style_t style) {
    const char* bytes = text.data();
    emit(yaml_scalar_event_initialize(&event_, nullptr, yaml_bytes(tag), yaml_bytes(bytes),
                                      static_cast<int>(text.size()), tag == nullptr ? 1 : 0,
                                      tag == nullptr && may_quote ? 1 : 0, style));
  }

  void write_plain(std::string_view text, const char* tag) { write_scalar(text, tag, false, YAML_ANY_SCALAR_STYLE); }

  void write_string(std::string_view text, const char* tag) {
    if (utf8::find_invalid(text)) {
      write_scalar(base64_encode(text), "!binary", false, YAML_LITERAL_SCALAR_STYLE);
    } else if (text == "<<") {
      write_scalar(text, YAML_STR_TAG, false, YAML_SINGLE_QUOTED_SCALAR_STYLE);
    } else {
      write_scalar(text, tag, true, psych_style(text));
    }
  }

  void write_array(const Array& items, const char* tag) {
    emit(yaml_sequence_start_event_initialize(&event_, nullptr, yaml_bytes(tag), tag == nullptr ? 1 : 0,
                                              YAML_BLOCK_SEQUENCE_STYLE));
    for (const Value& item : items) write(item, nullptr);
    emit(yaml_sequence_end_event_initialize(&event_));
  }

  void write_hash(const Hash& entries, const char* tag) {
    emit(yaml_mapping_start_event_initialize(&event_, nullptr, yaml_bytes(tag), tag == nullptr ? 1 : 0,
                                             YAML_BLOCK_MAPPING_STYLE));
    for (const auto& [key, value] : entries) {
      write(key, nullptr);
      write(value, nullptr);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string out_;
};

}  // namespace

std::string to_yaml(const Value& value) { return YamlWriter().write_document(value); }

Value yaml_tagged(std::string tag, Value contents) {
  return Value::make<YamlTagged>(std::move(tag), std::move(contents));
}

}  // namespace bunraku
