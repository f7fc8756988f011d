#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"
#include "support/string_map.h"

namespace bunraku::engine {

/// The refreshes that one run has announced and no run has yet delivered: a file of JSON lines that only grows, so that
/// each step costs one append. A line that a crash cut short is ignored.
///
///     {"format":1,"origin":"9f86d081884c7d65"}
///     {"refresh":["Service[ssh]"],"source":"File[/etc/ssh/sshd_config]","property":"content","previous":"60303ae2"}
///     {"subscriber":"Service[ssh]","attempts":1}
///     {"done":["Service[ssh]"]}
class RefreshLog {
 public:
  struct Cause {
    std::string source;
    /// If not empty: the property that was about to change, and a digest of the value that it had.
    std::string property;
    std::string previous;
    /// How many later runs in a row have begun the refresh and been stopped in it.
    int64_t attempts = 0;
  };

  struct Contents {
    std::string origin;
    /// By the subscriber's reference.
    StringMap<Cause> pending;
  };

  /// Throws Error for a newer format.
  static Contents parse(std::string_view text, std::string_view path);
  /// Nothing if the run that writes the file is still going. Throws Error if the file cannot be read.
  static std::optional<RefreshLog> read(const std::string& path);
  /// A new file in `directory`, which other runs leave alone for as long as the result exists.
  static RefreshLog create(const std::string& directory, const std::string& origin);

  const std::string& origin() const { return contents_.origin; }
  const StringMap<Cause>& pending() const { return contents_.pending; }
  time_t modified() const { return modified_; }

  /// Waits for the disk. Only for a log from `create`. Throws Error.
  void add(const std::vector<std::string>& subscribers, const Cause& cause);
  /// Passes over those that are not pending. A failure is logged: it costs only a second refresh.
  void strike(const std::vector<std::string>& subscribers);
  /// Waits for the disk. A failure is logged, as for `strike`.
  void set_attempts(const std::string& subscriber, int64_t attempts);
  void remove_if_empty();

 private:
  void append_or_warn(const std::string& line, bool durable);

  std::string path_;
  Descriptor file_;  ///< Only of a log from `create`.
  Contents contents_;
  time_t modified_ = 0;
};

}  // namespace bunraku::engine
