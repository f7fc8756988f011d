// `new` for times, versions, binaries, URIs and Sensitive values.

#include <algorithm>

#include "support/digest.h"
#include "support/error.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/conversion/constructors.h"
#include "value/rich/calendar.h"
#include "value/semver.h"
#include "value/sensitive.h"
#include "value/types/shape.h"
#include "value/uri.h"

namespace bunraku::types {
namespace {

/// The arguments in order, whether they were given so or as one hash with these keys.
Array in_order(const Construction& given, std::initializer_list<std::string_view> keys) {
  Array arguments;
  for (const std::string_view key : keys)
    arguments.push_back(given[0].is_hash() ? given[0].as_hash().get(key) : given[arguments.size()]);
  return arguments;
}

/// Adds two constructors: for the arguments in order, and for one hash of them.
void add_both_forms(Constructors& ways, const std::vector<Field>& fields, Value (*make)(const Construction&)) {
  std::vector<TypeRef> parameters;
  parameters.reserve(fields.size());
  for (const Field& field : fields) parameters.push_back(field.type);
  const auto optional = std::count_if(fields.begin(), fields.end(), [](const Field& field) { return !field.required; });
  ways.push_back({signature(std::move(parameters), static_cast<size_t>(optional)), make});
  ways.push_back({signature({record(fields)}), make});
}

std::vector<std::string> formats_in(const Value& given) {
  std::vector<std::string> formats;
  for (const Value& format : flatten(given)) {
    if (format.is_string()) formats.emplace_back(format.as_string());
  }
  return formats;
}

TypeRef time_formats() {
  const TypeRef format = sized(Sort::String, {}, Size{2});
  return variant({format, sized(Sort::Array, {format}, Size{1})});
}

Value span_from_text(const Construction& given) {
  const Array arguments = in_order(given, {"string", "format"});
  return Timespan::parse(arguments[0].as_string(), formats_in(arguments[1]));
}

Value span_from_fields(const Construction& given) {
  constexpr int kPerLargerUnit[] = {1, 24, 60, 60, 1000, 1000, 1000};
  const Array fields =
      in_order(given, {"days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"});
  Nanoseconds count = 0;
  for (size_t i = 0; i < fields.size(); ++i)
    count = count * kPerLargerUnit[i] + (fields[i].is_integer() ? fields[i].as_integer() : 0);
  const bool negative = given[0].is_hash() && given[0].as_hash().get("negative").truthy();
  return Value::make<Timespan>(calendar::checked(negative ? -count : count));
}

template <class Time>
Value time_from_seconds(const Construction& given) {
  return Value::make<Time>(to_nanoseconds(given[0]));
}

Constructors timespan_constructors() {
  const TypeRef number = plain(Sort::Integer);
  Constructors ways{{signature({plain(Sort::Numeric)}), time_from_seconds<Timespan>}};
  add_both_forms(ways, {{"string", non_empty_string()}, {"format", time_formats(), false}}, span_from_text);
  std::vector<Field> fields{{"negative", plain(Sort::Boolean), false}};
  for (const std::string_view name :
       {"days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"}) {
    fields.push_back({name, number, false});
  }
  ways.push_back({signature(std::vector<TypeRef>(7, number), 3), span_from_fields});
  ways.push_back({signature({record(fields)}), span_from_fields});
  return ways;
}

Value stamp_from_text(const Construction& given) {
  const Array arguments = in_order(given, {"string", "format", "timezone"});
  return Timestamp::parse(arguments[0].as_string(), formats_in(arguments[1]),
                          arguments[2].is_string() ? arguments[2].as_string() : "");
}

Constructors timestamp_constructors() {
  Constructors ways{{signature({}), [](const Construction& /*given*/) { return Timestamp::now(); }},
                    {signature({plain(Sort::Numeric)}), time_from_seconds<Timestamp>}};
  const TypeRef text = non_empty_string();
  add_both_forms(ways, {{"string", text}, {"format", time_formats(), false}, {"timezone", text, false}},
                 stamp_from_text);
  return ways;
}

Value version_from_parts(const Construction& given) {
  const Array parts = in_order(given, {"major", "minor", "patch", "prerelease", "build"});
  SemanticVersion version{parts[0].as_integer(), parts[1].as_integer(), parts[2].as_integer()};
  if (parts[3].is_string()) version.prerelease = parts[3].as_string();
  if (parts[4].is_string()) version.build = parts[4].as_string();
  return Value::make<SemVer>(std::move(version));
}

Constructors version_constructors() {
  const TypeRef number = integer(0, {});
  const std::string words = R"([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)";
  const TypeRef qualifier = pattern("\\A" + words + "\\Z");
  const TypeRef text =
      pattern(R"(\A(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-)" + words + R"()?(?:\+)" + words + R"()?\Z)");
  Constructors ways{{signature({text}), [](const Construction& given) { return SemVer::parse(given[0].as_string()); }}};
  add_both_forms(ways,
                 {{"major", number},
                  {"minor", number},
                  {"patch", number},
                  {"prerelease", qualifier, false},
                  {"build", qualifier, false}},
                 version_from_parts);
  return ways;
}

Value range_from_ends(const Construction& given) {
  const Array ends = in_order(given, {"min", "max", "exclude_max"});
  const auto version = [](const Value& end) { return end.is(Kind::SemVer) ? &end.as<SemVer>().version() : nullptr; };
  return SemVerRange::between(version(ends[0]), version(ends[1]), ends[2].truthy());
}

Constructors range_constructors() {
  const TypeRef end = variant({plain(Sort::Default), plain(Sort::SemVer)});
  const TypeRef flag = plain(Sort::Boolean);
  return {{signature({non_empty_string()}),
           [](const Construction& given) { return SemVerRange::parse(given[0].as_string()); }},
          {signature({end, end, flag}, 1), range_from_ends},
          {signature({record({{"min", end}, {"max", end, false}, {"exclude_max", flag, false}})}), range_from_ends}};
}

std::optional<std::string> decode_bytes(std::string_view text, std::string_view format) {
  if (format == "%r") return std::string(text);
  if (format == "%s") return utf8::find_invalid(text) ? std::nullopt : std::optional<std::string>(text);
  if (format == "%b") return base64_decode_lenient(text);
  if (format == "%B") return base64_decode(text);
  std::string standard = replace_all(replace_all(text, "-", "+"), "_", "/");
  if (!standard.ends_with('=')) standard.append((4 - standard.size() % 4) % 4, '=');
  return base64_decode(standard);
}

Value make_binary(const Construction& given) {
  const Array arguments = in_order(given, {"value", "format"});
  if (arguments[0].is_array()) {
    std::string bytes;
    for (const Value& byte : arguments[0].as_array()) bytes += static_cast<char>(byte.as_integer());
    return Value::make<Binary>(std::move(bytes));
  }
  const std::string_view format = arguments[1].is_string() ? arguments[1].as_string() : "%B";
  std::optional<std::string> bytes = decode_bytes(arguments[0].as_string(), format);
  if (!bytes) {
    throw Error("binary-text", "Binary.new: the string is not valid {}", format == "%s" ? "UTF-8" : "base 64")
        .note("the format '%b' allows line breaks and missing padding, and '%r' takes the string's own bytes");
  }
  return Value::make<Binary>(std::move(*bytes));
}

Constructors binary_constructors() {
  const TypeRef format = enumeration(Value::strings({"%b", "%u", "%B", "%s", "%r"}).as_array());
  const TypeRef text = plain(Sort::String);
  const TypeRef bytes = array_of(integer(0, 255));
  Constructors ways{
      {signature({text, format}, 1), make_binary},
      {signature({record({{"value", text}, {"format", wrap(Sort::Optional, format), false}})}), make_binary}};
  add_both_forms(ways, {{"value", bytes}}, make_binary);
  return ways;
}

Constructors uri_constructors() {
  std::vector<Field> parts{{"port", integer(0, {}), false}};
  for (const std::string_view name : {"scheme", "userinfo", "host", "path", "query", "fragment", "opaque"}) {
    parts.push_back({name, non_empty_string(), false});
  }
  return {{signature({non_empty_string()}), [](const Construction& given) { return Uri::parse(given[0].as_string()); }},
          {signature({record(parts)}), [](const Construction& given) { return Uri::build(given[0].as_hash()); }}};
}

Value make_sensitive(const Construction& given) {
  return given[0].is(Kind::Sensitive) ? given[0] : Value::make<Sensitive>(given[0]);
}

}  // namespace

Constructors rich_constructors(Sort sort) {
  switch (sort) {
    case Sort::Timespan: return timespan_constructors();
    case Sort::Timestamp: return timestamp_constructors();
    case Sort::SemVer: return version_constructors();
    case Sort::SemVerRange: return range_constructors();
    case Sort::Binary: return binary_constructors();
    case Sort::Uri: return uri_constructors();
    case Sort::Sensitive: return {{signature({plain(Sort::Any)}), make_sensitive}};
    default: return {};
  }
}

}  // namespace bunraku::types
