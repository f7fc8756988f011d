#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bunraku {

/// As large as a file that we read may be.
constexpr size_t kLargestOutput = size_t{256} << 20;

/// Where a child's standard output or standard error goes.
enum class Stream : uint8_t {
  Capture,  ///< All of it, as data. Past `kLargestOutput` the child is killed, and that is an error.
  Excerpt,  ///< Its start and its end, for people to read: see `OutputExcerpt`.
  Combine,  ///< For standard error: the same stream as standard output, interleaved as written.
  Discard,
  Inherit,
};

struct ProcessOptions {
  /// Changes to our own environment, in order. A variable without a value is removed.
  std::vector<std::pair<std::string, std::optional<std::string>>> environment;
  /// The working directory; empty for ours. It is entered before the change of user, as in Puppet.
  std::string directory;
  std::optional<uid_t> user;
  std::optional<gid_t> group;
  /// Supplementary groups. If root sets `user` and not these, the child has none: see `groups_of_user`.
  std::optional<std::vector<gid_t>> groups;
  std::optional<mode_t> umask;
  /// Standard input; /dev/null if there is none. The child need not read it.
  std::optional<std::string> input;
  int input_descriptor = -1;  ///< A descriptor of ours, in place of `input`.
  /// What the child can read from its descriptor 3, or as /dev/fd/3: for secrets, which must not be arguments.
  std::optional<std::string> extra_input;
  /// Seconds after which the child's whole process group is killed; 0 for no limit.
  double time_limit = 0;
  Stream output = Stream::Capture;
  Stream errors = Stream::Excerpt;
  /// Called every few milliseconds while the child runs. If it throws, the child's process group gets SIGTERM.
  std::function<void()> while_waiting;
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  int signal = 0;  ///< The signal that ended it, if one did.
  bool timed_out = false;
  std::string output;
  std::string errors;

  bool succeeded() const { return status == 0; }
};

/// Runs a program in a session of its own, with no shell, and waits for it. It returns when that process ends, even if
/// a daemon that it started keeps the output open. A first argument without a slash is sought in the child's PATH.
/// Throws Error "process-not-started" if the program cannot start; messages name the program and never its arguments.
/// Throws "output-too-large" past the limit of `Stream::Capture`. A shell's command that holds one of the
/// `known_secrets` is kept out of the shell's arguments.
ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});

/// The executable file that `name` means, in our PATH or in `search_path`. A name with a slash is only checked.
std::optional<std::string> which(std::string_view name);
std::optional<std::string> which(std::string_view name, std::string_view search_path);

/// `primary` and every group that lists the user as a member.
std::vector<gid_t> groups_of_user(const std::string& name, gid_t primary);

/// A variable of our own environment.
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace bunraku
