#pragma once

#include "rollout/rollout_plan.h"
#include "value/config_value.h"

// The kinds of value that only a rollout's plan has. Each reader throws Error at the value's location.
namespace bunraku::rollout {

double read_seconds(const ConfigValue& given);
CountOrPercent read_count_or_percent(const ConfigValue& given, int64_t least);
std::string read_node_name(const ConfigValue& given);
Check read_check(const ConfigValue& given);

}  // namespace bunraku::rollout
