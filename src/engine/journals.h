#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "support/function_ref.h"

namespace bunraku {
class Settings;
}

namespace bunraku::engine {

/// Where a run keeps one kind of record that it must write before a change, for the next run to finish the work.
///
/// That is a directory in `statedir`. A full disk must not stop the changes that would make room, so there is a second
/// in `rundir`, which is usually in memory.
class JournalDirectory {
 public:
  JournalDirectory(const Settings& settings, std::string_view name);

  /// The paths of all records. A directory that cannot be listed is logged.
  std::vector<std::string> list() const;
  /// Has `write` make a synced file in the directory that it is given, and then syncs that directory. If `write` throws
  /// Error it must leave nothing behind, and gets the second directory. Throws Error if both fail.
  void add(FunctionRef<void(const std::string&)> write) const;

 private:
  std::string usual_;
  std::string reserve_;
};

/// Opens a record for reading. Throws Error for a link or another user's file: on a server, `statedir` and `rundir` may
/// belong to the account that runs module code, which could otherwise have root write any file.
Descriptor open_journal_record(const std::string& path);

}  // namespace bunraku::engine
