#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace bunraku::facts {

/// The parts of `text` between runs of white space.
std::vector<std::string_view> words(std::string_view text);
/// Part `index` of `text` between separators; empty if there are fewer.
std::string field(std::string_view text, std::string_view separator, size_t index);
/// What follows `key` and `separator` on the first line that starts so, trimmed; empty if none does.
std::string keyed_value(std::string_view text, std::string_view key, char separator);
/// What the first group of a regular expression matches; empty if it does not.
std::string captured(std::string_view text, std::string_view pattern);
/// The number that `text` starts with, or 0.
int64_t number_in(std::string_view text);

/// "512 bytes", "1.50 GiB".
std::string human_size(int64_t bytes);
/// "12.50%".
std::string percentage(int64_t part, int64_t whole);

// A fact without a value is absent. These add an entry unless it is empty text, an empty hash or undef.
void put(Hash& out, std::string_view name, std::string_view text);
void put(Hash& out, std::string_view name, Hash entries);
void put(Hash& out, std::string_view name, const Value& value);
/// Adds `name` as a size for people and `name_bytes` as a number.
void put_size(Hash& out, std::string_view name, int64_t bytes);

struct FactAlias {
  std::string_view name;
  std::string_view path;  ///< Dotted, within the structured fact.
};

/// Adds a structured fact, and the legacy facts that repeat parts of it.
void put_with_aliases(Hash& out, std::string_view name, Hash fact);

}  // namespace bunraku::facts
