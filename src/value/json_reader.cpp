#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/json.h"
#include "value/key_locations.h"
#include "value/nested.h"

namespace bunraku {
namespace {

/// Builds a value from RapidJSON's events. The methods have the names that the library calls.
// NOLINTBEGIN(readability-identifier-naming)
class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  /// `stream` serves only for the locations of keys.
  JsonBuilder(const rapidjson::MemoryStream* stream, Location start, const JsonOptions& options)
      : stream_(stream), start_(start), options_(options) {}

  Value result() const { return values_.back(); }

  bool Null() { return add(Value()); }
  bool Bool(bool value) { return add(Value::boolean(value)); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) { return add(Value::string({text, size})); }
  bool StartObject() { return ++depth_ <= options_.max_nesting; }
  bool StartArray() { return ++depth_ <= options_.max_nesting; }

  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view digits(text, size);
    if (digits.find_first_of(".eE") != std::string_view::npos) {
      return add(Value::floating(std::strtod(std::string(digits).c_str(), nullptr)));
    }
    const std::optional<int64_t> number = plain_integer(digits);
    return add(number ? Value::integer(*number) : Value::string(digits));
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (options_.locations != nullptr) {
      key_locations_.push_back({start_.file, static_cast<uint32_t>(start_.offset + stream_->Tell() - size - 2)});
    }
    return add(Value::string({text, size}));
  }

  bool EndArray(rapidjson::SizeType count) {
    --depth_;
    Array items(std::make_move_iterator(values_.end() - count), std::make_move_iterator(values_.end()));
    values_.resize(values_.size() - count);
    return add(Value::array(std::move(items)));
  }

  bool EndObject(rapidjson::SizeType count) {
    --depth_;
    Hash entries;
    entries.reserve(count);
    std::vector<Location> locations;
    const size_t first = values_.size() - size_t{2} * count;
    for (size_t index = 0; index < count; ++index) {
      entries.set(std::move(values_[first + 2 * index]), std::move(values_[first + 2 * index + 1]));
      if (options_.locations != nullptr && locations.size() < entries.size()) {
        locations.push_back(key_locations_[key_locations_.size() - count + index]);
      }
    }
    values_.resize(first);
    add(Value::hash(std::move(entries)));
    if (options_.locations != nullptr) {
      key_locations_.resize(key_locations_.size() - count);
      options_.locations->record(values_.back(), std::move(locations));
    }
    return true;
  }

 private:
  bool add(Value value) {
    values_.push_back(std::move(value));
    return true;
  }

  const rapidjson::MemoryStream* stream_;
  Location start_;
  const JsonOptions& options_;
  int depth_ = 0;
  Array values_;  ///< The finished members of every open container.
  std::vector<Location> key_locations_;
};
// NOLINTEND(readability-identifier-naming)

/// Ruby reads an escape that JSON lacks, such as `\.`, as the character itself.
std::string without_unknown_escapes(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) {
      if (contains("\"\\/bfnrtu", text.substr(++at, 1))) result += '\\';
    }
    result += text[at];
  }
  return result;
}

std::string describe_json_error(rapidjson::ParseErrorCode code, const JsonOptions& options) {
  if (code == rapidjson::kParseErrorTermination) return fmt::format("it nests more than {} deep", options.max_nesting);
  if (code == rapidjson::kParseErrorStringInvalidEncoding) return "a string holds a control character or is not UTF-8";
  std::string reason = rapidjson::GetParseError_En(code);
  reason.front() = to_lower(reason.front());
  reason.pop_back();
  return reason;
}

constexpr unsigned kJsonFlags =
    rapidjson::kParseIterativeFlag | rapidjson::kParseCommentsFlag | rapidjson::kParseNumbersAsStringsFlag;

/// Nothing unless the text is valid. The library is several times faster on a copy that it may overwrite, and whose
/// encoding it need not check character by character.
std::optional<Value> parse_valid_json(std::string_view text, const JsonOptions& options) {
  if (options.locations != nullptr || utf8::find_invalid(text)) return std::nullopt;
  std::string copy(text);
  rapidjson::InsituStringStream stream(copy.data());
  JsonBuilder builder(nullptr, {}, options);
  const bool valid =
      !rapidjson::Reader().Parse < kJsonFlags | rapidjson::kParseInsituFlag > (stream, builder).IsError();
  return valid && stream.Tell() == text.size() ? std::optional(builder.result()) : std::nullopt;
}

/// `start` is the location of `text` if that is registered.
Value parse_json_text(std::string_view text, std::string_view path, Location start, const JsonOptions& options) {
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
    start.offset += 3;
  }
  if (std::optional<Value> value = parse_valid_json(text, options)) return std::move(*value);
  constexpr unsigned kFlags = kJsonFlags | rapidjson::kParseValidateEncodingFlag;
  rapidjson::MemoryStream stream(text.data(), text.size());
  JsonBuilder builder(&stream, start, options);
  rapidjson::ParseResult outcome = rapidjson::Reader().Parse<kFlags>(stream, builder);
  // The library takes a NUL byte for the end.
  if (!outcome.IsError() && stream.Tell() == text.size()) return builder.result();
  if (!outcome.IsError()) outcome.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());

  if (outcome.Code() == rapidjson::kParseErrorStringEscapeInvalid) {
    const std::string repaired = without_unknown_escapes(text);
    if (repaired.size() != text.size()) return parse_json_text(repaired, path, start, options);
  }
  const std::string_view before = text.substr(0, outcome.Offset());
  const Location location =
      start.known() ? Location{start.file, static_cast<uint32_t>(start.offset + before.size())}
                    : location_at_line(path, static_cast<int>(std::max<size_t>(split(before, "\n").size(), 1)));
  throw Error("json-syntax", "this is not valid JSON: {}", describe_json_error(outcome.Code(), options)).at(location);
}

}  // namespace

Value parse_json(std::string_view text, std::string_view path, const JsonOptions& options) {
  return parse_json_text(text, path, {}, options);
}

Value parse_json_source(uint32_t file, const JsonOptions& options) {
  return parse_json_text(source_text(file), "", {.file = file}, options);
}

Value parse_json_or_pson(std::string_view text, std::string_view path) {
  constexpr JsonOptions kOptions{.max_nesting = 1000};
  try {
    return parse_json(text, path, kOptions);
  } catch (const Error&) {
    if (!utf8::find_invalid(text)) throw;
  }
  // PSON's strings are bytes, so each byte is read as the character of its number and then turned back.
  std::string widened;
  for (const unsigned char byte : text) utf8::append(widened, byte);
  return map_strings(parse_json(widened, path, kOptions), [](const Value& string) {
    const std::string_view wide = string.as_string();
    std::string bytes;
    for (size_t offset = 0; offset < wide.size();) bytes += static_cast<char>(utf8::decode(wide, offset));
    return Value::string(bytes);
  });
}

Value read_json_file(const std::string& path, const JsonOptions& options) {
  return parse_json(read_text_file(path), path, options);
}

}  // namespace bunraku
