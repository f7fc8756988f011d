#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/health/run_history.h"

namespace bunraku {
class Database;
class Store;
}  // namespace bunraku

// Which version of the code a run had. Unless the site sets `config_version`, a report's `configuration_version` is
// only the time of its compile, and after a failed compile it says nothing. So whoever compiles for a store notes there
// when it first sees each commit of an environment, and a run is matched with those notes by the time of its compile.
namespace bunraku::health {

struct CodeLabel {
  /// The report's `code_id`, or else what `config_version` printed, or else the noted commit. Empty if nothing tells.
  std::string version;
  EpochMillis first_compiled = 0;  ///< 0 if it is unknown.

  /// A commit's first 10 digits; anything else whole.
  std::string brief() const;
};

/// The commit that an environment's directory is a checkout or a deploy of, read without running git. Empty if it
/// cannot be told. Edits that are not committed make no difference.
std::string commit_in(const std::string& directory);

/// For the machine `producer`, before it compiles. It writes only if `commit` is not the one that it last noted.
void note_code_version(Store& store, std::string_view producer, std::string_view environment, std::string_view commit,
                       EpochMillis now = epoch_millis());

/// For a sweep: deletes the notes of environments and of producers of which the store has nothing more.
void drop_code_versions(Database& database, const std::vector<std::string>& environments,
                        const std::vector<std::string>& producers);

/// The code that was compiled for `run`; if it fell back on its cached catalog, the code that failed to compile.
CodeLabel code_of(Store& store, const Run& run);

}  // namespace bunraku::health
