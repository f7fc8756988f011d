#include "rollout/plan_values.h"

#include "support/number_text.h"
#include "value/display.h"

namespace bunraku::rollout {

double read_seconds(const ConfigValue& given) {
  constexpr double kLongestTime = 7 * 24 * 3600;
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"", 1}};
  const std::string time = given.value().is_number() ? ruby_to_s(given.value()) : given.value().string_or();
  for (const auto& [unit, factor] : kUnits) {
    if (!time.ends_with(unit)) continue;
    const double seconds = ruby_float(time.substr(0, time.size() - unit.size())).value_or(0) * factor;
    if (seconds > 0 && seconds <= kLongestTime) return seconds;
  }
  throw given.must_be("a time above 0 and at most 168h, such as 90, 500ms, 90s or 5m");
}

CountOrPercent read_count_or_percent(const ConfigValue& given, int64_t least) {
  constexpr int64_t kMostNodes = 1'000'000;
  if (given.value() == "all") return {100, true};
  std::string digits = given.value().is_integer() ? ruby_to_s(given.value()) : given.value().string_or();
  const bool percent = digits.ends_with('%');
  if (percent) digits.pop_back();
  const int64_t amount = ruby_integer(digits, 10).value_or(-1);
  if (amount >= least && amount <= (percent ? 100 : kMostNodes)) return {static_cast<size_t>(amount), percent};
  throw given.must_be(fmt::format("a number of nodes from {} up, a percentage such as 25%, or all", least));
}

std::string read_node_name(const ConfigValue& given) {
  try {
    check_host_name(given.scalar_string());
  } catch (Error& error) {
    throw error.at(given.location());
  }
  return given.scalar_string();
}

}  // namespace bunraku::rollout
