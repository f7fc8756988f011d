#include "store/health/states.h"

#include "support/error.h"
#include "support/text.h"

namespace bunraku::health {

std::string_view RunOutcome::state() const {
  if (status != "changed" && status != "unchanged") return "failed";
  // Such a run has logged the error of its compile, and that says less than this.
  if (fell_back) return "cached";
  if (logged_errors) return "failed";
  if (status == "changed") return corrective ? "corrected" : "changed";
  return noop_pending ? "pending" : "unchanged";
}

std::vector<std::string> parse_states(const std::vector<std::string>& lists) {
  const std::vector<std::string> known(std::begin(kNodeStates), std::end(kNodeStates));
  std::vector<std::string> states;
  for (const std::string& list : lists) {
    std::vector<std::string> words = comma_list(list);
    if (words.empty()) words.emplace_back();
    for (std::string& word : words) {
      if (!contains(known, word)) {
        throw Error("selector-malformed", "'{}' is not a status", word)
            .suggest(word, known)
            .note("a status is one of " + join(known, ", "));
      }
      if (!contains(states, word)) states.push_back(std::move(word));
    }
  }
  return states;
}

void require_run_states(const std::vector<std::string>& states) {
  for (const std::string& state : states) {
    if (contains(kRunStates, state)) continue;
    throw Error("selector-malformed", "a node can be {}, but a run cannot", state)
        .note(fmt::format("`nodes --status {}`, without --since or --until, lists those that are so now", state));
  }
}

}  // namespace bunraku::health
