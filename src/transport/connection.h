#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/child.h"
#include "transport/channel.h"

namespace bunraku::transport {

enum class Transport : uint8_t { Ssh, Local };

/// How a node is reached.
struct ConnectionOptions {
  Transport transport = Transport::Ssh;
  std::string user;
  std::string ssh_config;
  bool sudo = false;
  double connect_timeout = 30;  ///< Seconds.
};

/// Throws Error unless `name` can only be taken for a host's name, by ssh, in a URL and in a path.
void check_host_name(std::string_view name);
/// The program that reaches `node`, with its arguments.
std::vector<std::string> transport_command(const ConnectionOptions& options, const std::string& node);

struct Command {
  /// A program and its arguments, which no shell parses.
  std::vector<std::string> arguments;
  /// Each is NAME=VALUE.
  std::vector<std::string> environment;
  /// Seconds, connecting included.
  double timeout = 60;
};

struct CommandResult {
  int status = 0;
  /// Standard output and standard error together. Of more than 16 MiB, only the end is sure to be kept.
  std::string output;

  /// The status is that of timeout(1).
  bool timed_out() const { return status == 124; }
};

/// A script of ours running in a node's POSIX sh, and the channel to it. Destruction hangs up; a program that has
/// started on the node goes on. Ignore SIGPIPE in a process that connects.
///
/// The command that ssh is given never varies. The script and its arguments follow on standard input, where the node's
/// shell reads them as data, so that no string of a user's is ever parsed as code or as an option.
///
/// A script can call these functions:
///
///     say JSON                                        sends a message
///     fail WORDS                                      ends the script, and makes `receive` throw
///     run_limited [NAME=VALUE...] SECONDS PROGRAM...  runs a program, for `await_command`
///     unpack DIRECTORY                                takes what `send_archive` in files.h sends
class Connection {
 public:
  /// Returns once the node has answered. Throws Error "unreachable" if it does not within the `connect_timeout`.
  Connection(const ConnectionOptions& options, const std::string& node, std::string_view script,
             const std::vector<std::string>& arguments);

  Channel& channel() { return channel_; }
  /// The next message but for "log", which goes to our log. Throws Error for "failed", and if the connection ends.
  Message receive();
  /// The same, and throws unless it is of this kind.
  Message expect(std::string_view kind);
  /// Waits for the end of the script's `run_limited`.
  CommandResult await_command();
  /// From now on the node's log is kept for `take_log`, and not written.
  void hold_log() { holds_log_ = true; }
  std::vector<log::Entry> take_log() { return std::exchange(held_log_, {}); }

 private:
  /// The end of the standard error of ssh, sudo or the shell, after a colon; empty if there is none.
  std::string last_errors();

  RunningProgram program_;
  Channel channel_;
  bool holds_log_ = false;
  std::vector<log::Entry> held_log_;
};

/// Runs a command on a node, with no input. It goes on to its end or its timeout if the connection is lost. Throws
/// Error "unreachable", "timed-out" or "connection-lost".
CommandResult run_command(ConnectionOptions options, const std::string& node, const Command& command);

}  // namespace bunraku::transport
