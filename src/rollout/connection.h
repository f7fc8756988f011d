#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rollout/channel.h"
#include "rollout/plan.h"
#include "support/error.h"

namespace bunraku::rollout {

/// One of our own scripts (node_scripts.h) running on a node, and the channel to it.
///
/// The command that ssh is given never varies. The script and its arguments follow on standard input, where the node's
/// shell reads them as data, so that nothing of a plan or an inventory is ever parsed as code or as an option.
class Connection {
 public:
  /// Returns once the node has answered. Throws Error "unreachable" if it does not within the `connect_timeout`.
  Connection(const ConnectionOptions& access, const std::string& node, std::string_view script,
             const std::vector<std::string>& arguments);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  /// Hangs up. A run that has begun on the node goes on.
  ~Connection() = default;

  Channel& channel() { return *channel_; }
  /// The next message but for "log", which goes to our log. Throws Error for "failed", and if the connection ends.
  Message receive();
  /// The same, and throws unless it is of this kind.
  Message expect(std::string_view kind);
  /// From now on the node's log is kept for `take_log`, and not written.
  void hold_log() { holds_log_ = true; }
  std::vector<log::Entry> take_log() { return std::exchange(held_log_, {}); }

 private:
  /// Ends the process with its owner.
  struct Child {
    pid_t id = 0;
    ~Child();
  };

  void start(const std::vector<std::string>& command);
  void await_answer(double seconds);
  /// What ssh, sudo or the shell complained of, after a colon; empty if nothing.
  std::string complaints();

  Child child_;
  std::optional<Channel> channel_;
  bool holds_log_ = false;
  std::vector<log::Entry> held_log_;
};

/// The program and arguments that reach `node`.
std::vector<std::string> transport_command(const ConnectionOptions& access, const std::string& node);

struct CommandResult {
  int status = 0;
  bool timed_out = false;
  /// Standard output and standard error together.
  std::string output;
};

/// Waits for the end of `kCommandScript` or `kAgentScript`.
CommandResult await_command(Connection& connection);

}  // namespace bunraku::rollout
