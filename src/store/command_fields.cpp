#include "store/command_fields.h"

#include <algorithm>

#include "store/documents.h"

namespace bunraku {
namespace {

std::string_view json_kind_label(Kind kind) {
  switch (kind) {
    case Kind::Boolean: return "true or false";
    case Kind::Integer: return "an integer";
    case Kind::Array: return "a list";
    case Kind::Hash: return "an object";
    default: return "a string";
  }
}

}  // namespace

CommandFields::CommandFields(Value object, std::string where) : object_(std::move(object)), where_(std::move(where)) {
  if (object_.is_hash()) return;
  throw Error(kCommandInvalid, "{} must be an object", where_.empty() ? "the payload" : "'" + where_ + "'");
}

Value CommandFields::required(std::string_view key, Kind kind) const {
  Value value = any(key);
  if (!value.is(kind)) throw invalid(key, fmt::format("must be {}", json_kind_label(kind)));
  return value;
}

Value CommandFields::nullable(std::string_view key, Kind kind) const {
  return any(key).is_undef() ? Value() : required(key, kind);
}

Value CommandFields::name(std::string_view key) const {
  if (storable_text(text_or_empty(key)).size() <= kLongestStoredName) return any(key);
  throw invalid(key, fmt::format("is over {} bytes long", kLongestStoredName));
}

Value CommandFields::strings(std::string_view key) const {
  Value list = nullable(key, Kind::Array);
  if (list.is_undef()) return Value::array();
  if (!std::ranges::all_of(list.as_array(), &Value::is_string)) throw invalid(key, "must be a list of strings");
  return list;
}

EpochMillis CommandFields::time(std::string_view key) const {
  const std::optional<EpochMillis> parsed = parse_iso_time(any(key).string_or());
  // Only years of four digits sort as text, and the store takes 0 for no time.
  constexpr EpochMillis kYear10000 = 253'402'300'800'000;
  if (!parsed || *parsed <= 0 || *parsed >= kYear10000)
    throw invalid(key, "must be a time such as 2026-01-31T08:05:00.000Z");
  return *parsed;
}

void CommandFields::each(std::string_view key, FunctionRef<void(const CommandFields&)> visit) const {
  size_t position = 0;
  for (const Value& item : nullable(key, Kind::Array).array_or_empty())
    visit({item, fmt::format("{}[{}]", path_to(key), position++)});
}

Error CommandFields::invalid(std::string_view key, std::string_view complaint) const {
  return {kCommandInvalid, "'{}' {}", path_to(key), complaint};
}

std::string CommandFields::path_to(std::string_view key) const {
  return where_.empty() ? std::string(key) : fmt::format("{}.{}", where_, key);
}

}  // namespace bunraku
