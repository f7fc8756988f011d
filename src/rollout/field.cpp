#include "rollout/field.h"

#include <algorithm>

#include "support/number_text.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr double kLongestTime = 7 * 24 * 3600;
constexpr int64_t kMostNodes = 1'000'000;

std::optional<int64_t> whole_number_in(const Value& value) {
  if (value.is_integer()) return value.as_integer();
  return value.is_string() ? ruby_integer(value.as_string(), 10) : std::nullopt;
}

std::optional<double> seconds_in(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"", 1}};
  for (const auto& [unit, factor] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const std::optional<double> amount = ruby_float(text.substr(0, text.size() - unit.size()));
    return amount ? std::optional(*amount * factor) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Error Field::must_be(std::string_view what) const {
  return Error("plan-invalid", "{} must be {}", label_, what).at(place_);
}

std::vector<Field::Entry> Field::entries() const {
  if (!value_.is_hash()) throw must_be("a map");
  std::vector<Entry> found;
  for (const auto& [key, value] : value_.as_hash()) {
    const Location place = places_->of_key(value_, key);
    if (!key.is_string()) {
      throw Error("plan-invalid", "the keys of {} must be text", label_)
          .at(place)
          .at(place_)
          .note("YAML reads numbers, and words such as on and no, as other things unless they are quoted");
    }
    const std::string name(key.as_string());
    found.push_back({name, Field(value, "'" + name + "'", place.known() ? place : place_, *places_)});
  }
  return found;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, field] : entries()) {
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
    throw Error("plan-invalid", "{} has no key '{}'", label_, key)
        .at(field.place())
        .suggest(key, keys)
        .note("its keys are " + join(keys, ", "));
  }
}

std::optional<Field> Field::find(std::string_view key) const {
  for (Entry& entry : entries()) {
    if (entry.key == key) return std::move(entry.field);
  }
  return std::nullopt;
}

Field Field::require(std::string_view key) const {
  if (std::optional<Field> found = find(key)) return std::move(*found);
  throw Error("plan-invalid", "{} needs the key '{}'", label_, key).at(place_);
}

std::vector<Field> Field::items(std::string_view label) const {
  if (!value_.is_array()) return {Field(value_, std::string(label), place_, *places_)};
  std::vector<Field> found;
  for (const Value& item : value_.as_array()) {
    const Location place = places_->of_entry(value_, found.size());
    found.emplace_back(item, std::string(label), place.known() ? place : place_, *places_);
  }
  return found;
}

std::string Field::text() const {
  if (value_.is_integer()) return std::to_string(value_.as_integer());
  if (value_.is_boolean() || value_.is_float()) throw must_be("text").note("put it in quotes");
  if (!value_.is_string()) throw must_be("text");
  if (value_.as_string().empty()) throw must_be("text that is not empty");
  if (value_.as_string().find('\0') != std::string_view::npos) throw must_be("text without a NUL character");
  return std::string(value_.as_string());
}

bool Field::flag() const {
  if (!value_.is_boolean()) throw must_be("true or false");
  return value_.as_boolean();
}

int64_t Field::number(int64_t least, int64_t most) const {
  const std::optional<int64_t> found = whole_number_in(value_);
  if (!found || *found < least || *found > most) throw must_be(fmt::format("a number from {} to {}", least, most));
  return *found;
}

double Field::seconds() const {
  double found = value_.is_number() ? value_.as_number() : 0;
  if (value_.is_string()) found = seconds_in(value_.as_string()).value_or(0);
  if (found > 0 && found <= kLongestTime) return found;
  throw must_be("a time above 0 and at most 168h, such as 90, 500ms, 90s or 5m");
}

CountOrPercent Field::share(size_t least) const {
  if (value_ == "all") return {100, true};
  const bool percent = value_.is_string() && value_.as_string().ends_with('%');
  const std::optional<int64_t> amount =
      percent ? ruby_integer(value_.as_string().substr(0, value_.as_string().size() - 1), 10) : whole_number_in(value_);
  if (!amount || *amount < static_cast<int64_t>(least) || *amount > (percent ? 100 : kMostNodes)) {
    throw must_be(fmt::format("a number of nodes from {} up, a percentage such as 25%, or all", least));
  }
  return {static_cast<size_t>(*amount), percent};
}

size_t Field::choice(const std::vector<std::string>& choices) const {
  const std::string given = value_.is_string() ? std::string(value_.as_string()) : "";
  const auto found = std::find(choices.begin(), choices.end(), given);
  if (found == choices.end()) throw must_be(join(choices, " or "));
  return static_cast<size_t>(found - choices.begin());
}

std::string Field::node_name() const {
  try {
    check_host_name(text());
  } catch (Error& error) {
    throw error.at(place_);
  }
  return text();
}

}  // namespace bunraku::rollout
