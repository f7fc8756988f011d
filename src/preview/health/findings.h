#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/wording.h"
#include "store/health/code_versions.h"
#include "store/health/run_history.h"

// What many runs have in common, grouped as `diff` groups changes. All text came from nodes, and may hold anything.
namespace bunraku::health {

/// A node's part in a finding.
struct AffectedNode {
  std::string name;
  int64_t runs = 0;  ///< That had it, among those looked at.
  EpochMillis first = 0;
  EpochMillis last = 0;
  bool current = false;  ///< The node's latest run that tried has it, even if that is after the period.
};

/// The first run of the unbroken spell that reaches into the period. It may be long before the period.
struct Onset {
  Run run;
  CodeLabel code;
  /// The code of that node's run before, which did not have it.
  CodeLabel code_before;
  /// The store has no earlier run of that node, so it may have begun earlier.
  bool oldest_kept = false;
};

struct Finding {
  enum class Kind : uint8_t {
    Compile,    ///< No catalog could be compiled.
    Resource,   ///< A resource failed.
    Error,      ///< Any other error in the log, such as a server that cannot be reached.
    Recurring,  ///< A resource changes on every run.
    Corrective,
  };

  Kind kind = Kind::Error;
  /// The same from one call to the next while its commonest form stays so: 12 hexadecimal digits, for a URL.
  std::string id;
  /// From here to `example`, as the latest run with its commonest form has them.
  std::string resource;  ///< "Exec[migrate]". Empty for Compile, and for most of Error.
  std::string property;
  std::string containing_class;
  std::string message;         ///< Without the wrapping of an agent and a server, and without the location.
  preview::FileLine location;  ///< From the environment's directory, if it is in one.
  Run example;
  /// How many forms it has, once names, addresses, times and the like are set aside.
  size_t forms = 1;
  /// An example of each of the next few forms, in one line or more: its resource and its message.
  std::vector<std::string> other_forms;

  std::vector<AffectedNode> nodes;  ///< Sorted by name.
  int64_t runs = 0;
  int64_t cached_runs = 0;  ///< Those of `runs` that went on with a cached catalog.
  EpochMillis last = 0;
  std::optional<Onset> onset;  ///< Nothing only if its run was swept meanwhile.

  /// On how many nodes it is `current`.
  size_t current_nodes() const;
  Hash to_data() const;
};

/// "compile", "resource", "error", "recurring" or "corrective".
std::string_view name_of(Finding::Kind kind);

struct Findings {
  /// What is still so comes first, and then what reaches more nodes.
  std::vector<Finding> groups;
  size_t omitted = 0;  ///< Groups past `most`.
  /// Of all the groups, the omitted too.
  int64_t runs = 0;
  size_t nodes = 0;
  size_t current_nodes = 0;

  Hash to_data() const;
};

/// So many runs in a row make a change recurring.
constexpr int64_t kRecurringRuns = 3;

/// The causes of the runs that failed or fell back on a cached catalog. A run may have several. A resource that was
/// skipped, or failed only because another did, is none. Each of the `most` groups costs a few queries.
Findings find_failures(Store& store, const Scope& scope, size_t most = 50);
/// The resources that changed in each of a node's last kRecurringRuns runs before the period's end, if the last of
/// them is in the period.
Findings find_recurring_changes(Store& store, const Scope& scope, size_t most = 50);
/// The changes that undid drift: the catalog was as before, and the machine was not.
Findings find_corrective_changes(Store& store, const Scope& scope, size_t most = 50);

}  // namespace bunraku::health
