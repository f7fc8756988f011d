#include "facts/core/parsing.h"

#include <fmt/core.h>

#include <cmath>

#include "environment/legacy_facts.h"
#include "facts/query.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::facts {

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> found;
  for (text = trim(text); !text.empty(); text = trim(text.substr(found.back().size()))) {
    found.push_back(text.substr(0, text.find_first_of(" \t\r\n")));
  }
  return found;
}

std::string field(std::string_view text, std::string_view separator, size_t index) {
  const std::vector<std::string_view> fields = split(text, separator);
  return index < fields.size() ? std::string(fields[index]) : "";
}

std::string keyed_value(std::string_view text, std::string_view key, char separator) {
  for (std::string_view line : split(text, "\n")) {
    line = trim(line);
    if (!line.starts_with(key)) continue;
    line = trim(line.substr(key.size()));
    if (line.starts_with(separator)) return std::string(trim(line.substr(1)));
  }
  return "";
}

std::string captured(std::string_view text, std::string_view pattern) {
  const std::optional<Match> match = text.empty() ? std::nullopt : Regex::get(pattern).search(text);
  return match ? std::string(match->group(1).value_or("")) : "";
}

int64_t number_in(std::string_view text) { return leading_integer(text).value_or(0); }

std::string human_size(int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  constexpr std::string_view kPrefixes = "KMGTPE";
  size_t prefix = 0;
  double amount = static_cast<double>(bytes) / 1024;
  for (; std::round(amount * 100) >= 102'400; ++prefix) amount /= 1024;
  return fmt::format("{:.2f} {}iB", std::round(amount * 100) / 100, kPrefixes[prefix]);
}

std::string percentage(int64_t part, int64_t whole) {
  return fmt::format("{:.2f}%", static_cast<double>(part) / static_cast<double>(whole) * 100);
}

void put(Hash& out, std::string_view name, std::string_view text) {
  if (!text.empty()) out.set(name, Value::string(text));
}

void put(Hash& out, std::string_view name, Hash entries) {
  if (!entries.empty()) out.set(name, Value::hash(std::move(entries)));
}

void put(Hash& out, std::string_view name, const Value& value) {
  if (!value.is_undef()) out.set(name, value);
}

void put_size(Hash& out, std::string_view name, int64_t bytes) {
  put(out, name, human_size(bytes));
  put(out, fmt::format("{}_bytes", name), Value::integer(bytes));
}

void put_with_aliases(Hash& out, std::string_view name, Hash fact) {
  put(out, name, std::move(fact));
  const Value whole = out.get(name);
  const std::string prefix = fmt::format("{}.", name);
  for (const LegacyFact& alias : legacy_facts()) {
    // The `lsb` facts have a resolver of their own, since most of them need `lsb_release`.
    if (!alias.path.starts_with(prefix) || !alias.same_value || contains(alias.name, "*") ||
        alias.name.starts_with("lsb"))
      continue;
    put(out, alias.name, dig_fact(whole, alias.path.substr(prefix.size())));
  }
}

}  // namespace bunraku::facts
