// `new` for times, versions, binaries, URIs and Sensitive values.

#include "support/digest.h"
#include "support/error.h"
#include "support/ranges.h"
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

std::vector<std::string> formats_in(const Construction& given) {
  const Value formats = given.get(1, "format");
  return formats.is_undef() ? std::vector<std::string>() : strings_of(flatten(formats), &Value::as_string);
}

TypeRef time_formats() {
  const TypeRef format = sized(Sort::String, {}, Size{2});
  return variant({format, sized(Sort::Array, {format}, Size{1})});
}

Value span_from_string(const Construction& given) {
  return Timespan::parse(given.get(0, "string").as_string(), formats_in(given));
}

/// Each with how many of it make the one before.
constexpr std::pair<std::string_view, int> kSpanArguments[] = {
    {"days", 1},          {"hours", 24},          {"minutes", 60},
    {"seconds", 60},      {"milliseconds", 1000}, {"microseconds", 1000},
    {"nanoseconds", 1000}};

Value span_from_fields(const Construction& given) {
  Nanoseconds count = 0;
  size_t position = 0;
  for (const auto& [name, per_larger] : kSpanArguments)
    count = count * per_larger + given.get(position++, name).integer_or();
  return Value::make<Timespan>(calendar::checked(given[0].get("negative").truthy() ? -count : count));
}

template <class Time>
Value time_from_seconds(const Construction& given) {
  return Value::make<Time>(to_nanoseconds(given[0]));
}

Constructors timespan_constructors() {
  const TypeRef number = plain(Sort::Integer);
  Constructors ways =
      with_both_forms({{signature({plain(Sort::Numeric)}), time_from_seconds<Timespan>}},
                      {{"string", non_empty_string()}, {"format", time_formats(), false}}, span_from_string);
  std::vector<Field> fields{{"negative", plain(Sort::Boolean), false}};
  for (const auto& argument : kSpanArguments) fields.push_back({argument.first, number, false});
  ways.push_back({signature(std::vector<TypeRef>(std::size(kSpanArguments), number), 3), span_from_fields});
  ways.push_back({signature({record(fields)}), span_from_fields});
  return ways;
}

Value stamp_from_string(const Construction& given) {
  return Timestamp::parse(given.get(0, "string").as_string(), formats_in(given), given.get(2, "timezone").string_or());
}

Constructors timestamp_constructors() {
  Constructors ways{{signature({}), [](const Construction& /*given*/) { return Timestamp::now(); }},
                    {signature({plain(Sort::Numeric)}), time_from_seconds<Timestamp>}};
  const TypeRef text = non_empty_string();
  return with_both_forms(ways, {{"string", text}, {"format", time_formats(), false}, {"timezone", text, false}},
                         stamp_from_string);
}

Value version_from_parts(const Construction& given) {
  SemanticVersion version{given.get(0, "major").as_integer(), given.get(1, "minor").as_integer(),
                          given.get(2, "patch").as_integer()};
  if (const Value words = given.get(3, "prerelease"); words.is_string()) version.prerelease = words.as_string();
  if (const Value words = given.get(4, "build"); words.is_string()) version.build = words.as_string();
  return Value::make<SemVer>(std::move(version));
}

Constructors version_constructors() {
  const TypeRef number = integer(0, {});
  const std::string words = R"([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)";
  const TypeRef qualifier = pattern("\\A" + words + "\\Z");
  const TypeRef text =
      pattern(R"(\A(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:-)" + words + R"()?(?:\+)" + words + R"()?\Z)");
  Constructors ways{{signature({text}), [](const Construction& given) { return SemVer::parse(given[0].as_string()); }}};
  return with_both_forms(ways,
                         {{"major", number},
                          {"minor", number},
                          {"patch", number},
                          {"prerelease", qualifier, false},
                          {"build", qualifier, false}},
                         version_from_parts);
}

Value range_from_ends(const Construction& given) {
  const auto version = [](const Value& end) { return end.is(Kind::SemVer) ? &end.as<SemVer>().version() : nullptr; };
  return SemVerRange::between(version(given.get(0, "min")), version(given.get(1, "max")),
                              given.get(2, "exclude_max").truthy());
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
  const Value from = given.get(0, "value");
  if (from.is_array()) {
    std::string bytes;
    for (const Value& byte : from.as_array()) bytes += static_cast<char>(byte.as_integer());
    return Value::make<Binary>(std::move(bytes));
  }
  const std::string format = given.get(1, "format").string_or("%B");
  std::optional<std::string> bytes = decode_bytes(from.as_string(), format);
  if (!bytes) {
    throw Error("binary-text", "Binary.new: the string is not valid {}", format == "%s" ? "UTF-8" : "base 64")
        .note("the format '%b' allows line breaks and missing padding, and '%r' takes the string's own bytes");
  }
  return Value::make<Binary>(std::move(*bytes));
}

Constructors binary_constructors() {
  const TypeRef format = enumeration(Value::strings({"%b", "%u", "%B", "%s", "%r"}).as_array());
  const TypeRef text = plain(Sort::String);
  Constructors ways{
      {signature({text, format}, 1), make_binary},
      {signature({record({{"value", text}, {"format", wrap(Sort::Optional, format), false}})}), make_binary}};
  return with_both_forms(ways, {{"value", array_of(integer(0, 255))}}, make_binary);
}

Constructors uri_constructors() {
  const TypeRef parts = uri_record(integer(0, {}), non_empty_string());
  return {{signature({non_empty_string()}), [](const Construction& given) { return Uri::parse(given[0].as_string()); }},
          {signature({parts}), [](const Construction& given) { return Uri::build(given[0].as_hash()); }}};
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
