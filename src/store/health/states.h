#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a run or a node is called. A report's own `status` is not enough: it says "unchanged" of a run that fell back on
// its cached catalog, or that logged errors.
namespace bunraku::health {

/// Both have the worst first.
constexpr std::string_view kRunStates[] = {"failed", "cached", "corrected", "changed", "pending", "unchanged"};
constexpr std::string_view kNodeStates[] = {"failed",  "cached",  "silent",     "corrected",
                                            "changed", "pending", "unreported", "unchanged"};

/// The fields of a report that decide its state.
struct RunOutcome {
  std::string_view status;
  bool noop_pending = false;
  bool corrective = false;
  bool fell_back = false;  ///< Its `cached_catalog_status` is "on_failure".
  bool logged_errors = false;

  /// One of kRunStates.
  std::string_view state() const;
};

/// Whether a run in this state has a cause to look for.
inline bool is_trouble(std::string_view state) { return state == "failed" || state == "cached"; }

/// The states in lists with commas. Throws Error "selector-malformed" for a word that is not in kNodeStates.
std::vector<std::string> parse_states(const std::vector<std::string>& lists);
/// Throws the same unless all are in kRunStates.
void require_run_states(const std::vector<std::string>& states);

}  // namespace bunraku::health
