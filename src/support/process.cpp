#include "support/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/child.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/newer_kernel.h"
#include "support/output_excerpt.h"
#include "support/redactor.h"
#include "support/secret_command.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kFallbackSearchPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/// How long a child that ran out of time may take to tidy up before it is killed outright.
constexpr double kTerminationGrace = 1;

constexpr int kExtraInputDescriptor = 3;

/// What becomes each of a child's first descriptors, or -1.
using ChildStreams = std::array<int, kExtraInputDescriptor + 1>;

Pipe open_child_output(Stream stream) {
  if (stream == Stream::Capture || stream == Stream::Excerpt) return Pipe::open();
  return {Descriptor(), stream == Stream::Discard ? open_null_device() : Descriptor()};
}

std::vector<std::string> child_environment(const ProcessOptions& options) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : options.environment) {
    const std::string prefix = name + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (value) entries.push_back(prefix + *value);
  }
  return entries;
}

/// A relative entry of the search path starts from the child's `directory`.
std::string locate_program(const std::string& name, const std::vector<std::string>& environment,
                           std::string_view directory) {
  if (contains(name, "/")) return name;
  std::string_view search_path = kFallbackSearchPath;
  for (const std::string_view entry : environment) {
    if (entry.starts_with("PATH=")) search_path = without_prefix(entry, "PATH=");
  }
  for (const std::string_view entry : split(search_path, ":")) {
    if (entry.empty()) continue;
    const bool as_given = directory.empty() || entry.starts_with('/');
    if (auto found = which(name, as_given ? std::string(entry) : join_path(directory, entry))) return std::move(*found);
  }
  throw Error("process-not-started", "cannot run {}: it is not in the search path", name);
}

std::vector<char*> c_strings(const std::vector<std::string>& strings, const std::string& program) {
  std::vector<char*> pointers;
  for (const std::string& string : strings) {
    if (string.find('\0') != std::string::npos) {
      throw Error("process-not-started", "cannot run {}: an argument or variable holds a NUL byte", program.c_str());
    }
    pointers.push_back(const_cast<char*>(string.c_str()));  // NOLINT(*-const-cast): execve does not write to them.
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// All that the child needs, prepared beforehand because it may share our memory and must not allocate.
struct ChildPlan {
  const ProcessOptions& options;
  const char* program;
  std::vector<char*> arguments;
  std::vector<char*> script_arguments;  ///< For a script with no `#!` line.
  std::vector<char*> environment;
  ChildStreams streams;
  int report;
  pid_t parent;  ///< The process whose death kills the child, or 0.
};

struct ChildFailure {
  const char* action;
  int error;
};

/// Allocates nothing, since the child shares its parent's memory. False without /proc.
bool close_listed_descriptors_on_exec() {
  const int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 1024> entries{};
  long size = 0;
  while ((size = syscall(SYS_getdents64, listing, entries.data(), entries.size())) > 0) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + offset);
      const auto fd = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
      if (fd > STDERR_FILENO) fcntl(fd, F_SETFD, FD_CLOEXEC);
      offset += entry->d_reclen;
    }
  }
  return size == 0;
}

void keep_only_standard_streams() {
  // Linux has this from 5.11.
  if (syscall(kernel::kCloseRange, 3U, ~0U, kernel::kCloseRangeOnExec) == 0) return;
  if (close_listed_descriptors_on_exec()) return;
  for (int fd = 3; fd < 1024; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
}

void restore_default_signals() {
  for (int number = 1; number < NSIG; ++number) (void)signal(number, SIG_DFL);
  const sigset_t none = signal_set({});
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

bool assume_identity(const ProcessOptions& options) {
  // Within Ruby's `asuser` the effective user is another, who could not change ids.
  if (options.user && getuid() == 0 && seteuid(0) != 0) return false;
  if (options.groups) {
    if (setgroups(options.groups->size(), options.groups->data()) != 0) return false;
  } else if (options.user && *options.user != 0 && geteuid() == 0 && setgroups(0, nullptr) != 0) {
    return false;
  }
  return (!options.group || setregid(*options.group, *options.group) == 0) &&
         (!options.user || setuid(*options.user) == 0);
}

/// Returns only on failure, with the action that failed.
const char* become_program(const ChildPlan& plan) {
  const ProcessOptions& options = plan.options;
  setsid();
  restore_default_signals();
  for (int target = 0; target <= kExtraInputDescriptor; ++target) {
    if (plan.streams[target] >= 0 && dup2(plan.streams[target], target) < 0) return "redirect";
  }
  keep_only_standard_streams();
  if (plan.streams[kExtraInputDescriptor] >= 0) fcntl(kExtraInputDescriptor, F_SETFD, 0);
  if (options.umask) umask(*options.umask);
  if (!options.directory.empty() && chdir(options.directory.c_str()) != 0) return "enter the working directory of";
  if (!assume_identity(options)) return "change user or group for";
  if (plan.parent != 0) die_with_parent(plan.parent);
  execve(plan.program, plan.arguments.data(), plan.environment.data());
  if (errno == ENOEXEC) execve("/bin/sh", plan.script_arguments.data(), plan.environment.data());
  return "run";
}

[[noreturn, gnu::noinline]] void run_child(const ChildPlan& plan) {
  const ChildFailure failure{become_program(plan), errno};
  _exit(write(plan.report, &failure, sizeof failure) < 0 ? 126 : 127);
}

/// vfork spares copying the page tables, which takes milliseconds once Ruby is loaded. A child that gives up privileges
/// must not share our memory, so it gets a real fork.
[[gnu::noinline]] pid_t fork_child(const ChildPlan& plan) {
  const ProcessOptions& options = plan.options;
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
  const pid_t child = options.user || options.group || options.groups ? fork() : vfork();
  if (child == 0) run_child(plan);
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork,bugprone-unsafe-functions)
  return child;
}

Child start_child(const std::vector<std::string>& arguments, const ProcessOptions& options, ChildStreams streams,
                  pid_t parent = 0) {
  const std::vector<std::string> environment = child_environment(options);
  const std::string program = locate_program(arguments[0], environment, options.directory);
  std::vector<std::string> script{"sh", program};
  script.insert(script.end(), arguments.begin() + 1, arguments.end());
  Pipe report = Pipe::open();
  const ChildPlan plan{options,
                       program.c_str(),
                       c_strings(arguments, program),
                       c_strings(script, program),
                       c_strings(environment, program),
                       streams,
                       report.writer.get(),
                       parent};

  // Our handlers must not run in the child before it has reset them.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const pid_t child = fork_child(plan);
  ChildFailure failure{"run", errno};
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);

  if (child > 0) {
    report.writer = Descriptor();
    if (TEMP_FAILURE_RETRY(read(report.reader.get(), &failure, sizeof failure)) <= 0) return Child(child);
    Child(child).wait();
  }
  throw Error("process-not-started", "cannot {} {}: {}", failure.action, arguments[0], strerror(failure.error));
}

/// One of a child's two output streams.
class ChildOutput {
 public:
  ChildOutput(Descriptor reader, Stream stream) : reader_(std::move(reader)), is_data_(stream == Stream::Capture) {}

  int descriptor() const { return reader_.get(); }
  bool too_large() const { return too_large_; }
  std::string take() { return is_data_ ? std::move(data_) : excerpt_.text(); }

  /// Takes only what is in the pipe now: a daemon could go on writing for ever. Closes the pipe if that is nothing.
  void read_waiting() {
    int waiting = 0;
    if (!reader_ || ioctl(reader_.get(), FIONREAD, &waiting) != 0 || waiting == 0) {
      reader_ = Descriptor();
      return;
    }
    piece_.resize(waiting);
    const ssize_t count = TEMP_FAILURE_RETRY(read(reader_.get(), piece_.data(), piece_.size()));
    piece_.resize(std::max<ssize_t>(count, 0));
    too_large_ = too_large_ || data_.size() + piece_.size() > kLargestOutput;
    if (too_large_) return;
    if (!is_data_) return excerpt_.append(piece_);
    // Growing by powers of two, the last copy is of half the limit and not of nearly all of it.
    if (data_.size() + piece_.size() > data_.capacity()) data_.reserve(std::bit_ceil(data_.size() + piece_.size()));
    data_ += piece_;
  }

 private:
  Descriptor reader_;
  bool is_data_;
  bool too_large_ = false;
  std::string piece_;
  std::string data_;
  OutputExcerpt excerpt_;
};

using ChildOutputs = std::array<ChildOutput, 2>;

bool is_too_large(const ChildOutputs& outputs) { return std::ranges::any_of(outputs, &ChildOutput::too_large); }

/// The child's end, not the end of its output, ends the wait. False if `limit` seconds passed first, or the output has
/// grown too large. The child is not reaped, so its group's id cannot be reused yet.
bool collect_output(Child& child, ChildOutputs& outputs, double limit,
                    const std::function<void()>& while_waiting = {}) {
  const double period = while_waiting ? 0.01 : 60;
  const Stopwatch stopwatch;
  for (double next_call = period; !child.has_ended();) {
    const double elapsed = stopwatch.seconds();
    if ((limit > 0 && elapsed >= limit) || is_too_large(outputs)) return false;
    if (while_waiting && elapsed >= next_call) {
      while_waiting();
      next_call = elapsed + period;
    }
    pollfd watched[] = {{outputs[0].descriptor(), POLLIN, 0}, {outputs[1].descriptor(), POLLIN, 0}};
    child.watch(limit > 0 ? std::min(limit - elapsed, period) : period, watched);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (watched[i].revents != 0) outputs[i].read_waiting();
    }
  }
  return true;
}

ProcessResult await_program(Child& child, ChildOutputs& outputs, const ProcessOptions& options) {
  const auto terminate = [&] {
    kill(-child.id(), SIGTERM);
    return collect_output(child, outputs, kTerminationGrace);
  };
  bool timed_out = false;
  try {
    timed_out = !collect_output(child, outputs, options.time_limit, options.while_waiting);
  } catch (...) {
    // No SIGKILL follows: a package manager may need a while to leave its database in order.
    if (!terminate()) child.release();
    throw;
  }
  if (timed_out) {
    terminate();
    kill(-child.id(), SIGKILL);
  }
  const ExitStatus exit = child.wait();
  for (ChildOutput& output : outputs) output.read_waiting();
  return {.status = timed_out && exit.succeeded() ? 128 + SIGTERM : exit.status,
          .signal = exit.signal,
          .timed_out = timed_out,
          .output = outputs[0].take(),
          .errors = outputs[1].take()};
}

ProcessResult run_as_given(const std::vector<std::string>& arguments, const std::optional<std::string>& extra_input,
                           const ProcessOptions& options) {
  const Descriptor input = options.input ? memory_file(*options.input) : open_null_device();
  const Descriptor extra = extra_input ? memory_file(*extra_input) : Descriptor();
  Pipe output = open_child_output(options.output);
  Pipe errors = open_child_output(options.errors);
  const int error_stream = options.errors == Stream::Combine ? STDOUT_FILENO : errors.writer.get();
  const int input_stream = options.input_descriptor >= 0 ? options.input_descriptor : input.get();
  Child child = start_child(arguments, options, {input_stream, output.writer.get(), error_stream, extra.get()});
  output.writer = Descriptor();
  errors.writer = Descriptor();

  ChildOutputs outputs{{{std::move(output.reader), options.output}, {std::move(errors.reader), options.errors}}};
  ProcessResult result = await_program(child, outputs, options);
  if (!is_too_large(outputs)) return result;
  throw Error(errors::kOutputTooLarge, "the output of {} is larger than {} MiB", arguments[0], kLargestOutput >> 20);
}

bool is_executable_file(const std::string& path) { return access(path.c_str(), X_OK) == 0 && is_file(path); }

}  // namespace

ProcessResult run_process(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  assert(!arguments.empty());
  const auto holds_secret = [](const std::string& word) { return known_secrets().found_in(word); };
  if (options.extra_input || !is_shell_command(arguments) ||
      std::none_of(arguments.begin() + 2, arguments.end(), holds_secret)) {
    return run_as_given(arguments, options.extra_input, options);
  }
  const HiddenCommand hidden = hide_shell_command(arguments);
  return run_as_given(hidden.arguments, hidden.script, options);
}

RunningProgram start_program(const std::vector<std::string>& arguments) {
  Pipe input = Pipe::open();
  Pipe output = Pipe::open();
  Pipe errors = Pipe::open();
  for (const Descriptor* end : {&errors.reader, &errors.writer}) fcntl(end->get(), F_SETFL, O_NONBLOCK);
  return {start_child(arguments, {}, {input.reader.get(), output.writer.get(), errors.writer.get(), -1}, getpid()),
          std::move(input.writer), std::move(output.reader), std::move(errors.reader)};
}

std::optional<std::string> which(std::string_view name) {
  return which(name, environment_variable("PATH").value_or(std::string(kFallbackSearchPath)));
}

std::optional<std::string> which(std::string_view name, std::string_view search_path) {
  if (contains(name, "/"))
    return is_executable_file(std::string(name)) ? std::optional(std::string(name)) : std::nullopt;
  for (const std::string_view directory : split(search_path, ":")) {
    if (directory.empty()) continue;
    const std::string path = join_path(directory, name);
    if (is_executable_file(path)) return path.starts_with('/') ? path : absolute_path(path);
  }
  return std::nullopt;
}

std::vector<gid_t> groups_of_user(const std::string& name, gid_t primary) {
  int count = 32;
  std::vector<gid_t> groups(count);
  while (getgrouplist(name.c_str(), primary, groups.data(), &count) < 0) groups.resize(count);
  groups.resize(count);
  return groups;
}

std::optional<std::string> environment_variable(const std::string& name) {
  InputLog::note(Input::Variable, name);
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace bunraku
