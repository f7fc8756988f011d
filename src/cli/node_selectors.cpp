#include "cli/node_selectors.h"

namespace bunraku::cli {

NodeSelection node_selection(const Invocation& invocation, std::vector<std::string> names) {
  const auto with_negated = [&](std::vector<std::string> entries, std::string_view flag) {
    for (const std::string& entry : invocation.values(flag)) entries.push_back("!" + entry);
    return entries;
  };
  // An unset variable in a script must not widen the selection.
  const auto time_given = [&](std::string_view flag) {
    if (invocation.value(flag) == "")
      throw invocation.usage_error(fmt::format("--{} needs a duration or a time", flag));
    return invocation.value(flag).value_or("");
  };
  return {.names = with_negated(std::move(names), "not"),
          .classes = with_negated(invocation.values("class"), "not-class"),
          .facts = with_negated(invocation.values("fact"), "not-fact"),
          .environments = with_negated(invocation.values("environment"), "not-environment"),
          .affected_by = invocation.values("affected-by"),
          .states = with_negated(invocation.values("status"), "not-status"),
          .since = time_given("since"),
          .until = time_given("until")};
}

}  // namespace bunraku::cli
