#include "support/process_tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdint>

#include "support/files.h"

namespace bunraku {
namespace {

/// Visits the numbers in the first page of a file under /proc, which has none if the process has gone.
void each_process_number(fmt::format_string<pid_t&> pattern, pid_t process, FunctionRef<void(int64_t)> visit) {
  std::array<char, 64> path{};
  fmt::format_to_n(path.data(), path.size() - 1, pattern, process);
  const Descriptor file(open(path.data(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> text{};
  const ssize_t size = file ? read(file.get(), text.data(), text.size()) : 0;
  if (size <= 0) return;
  const char* end = text.data() + size;
  int64_t number = 0;
  // One that reaches the end was cut short, and would name another process.
  for (const char* at = text.data(); (at = std::from_chars(at, end, number).ptr) != end; ++at) visit(number);
}

}  // namespace

void each_child_process(pid_t process, FunctionRef<void(pid_t)> visit) {
  each_process_number("/proc/{0}/task/{0}/children", process, [&](int64_t child) {
    if (child > 1) visit(static_cast<pid_t>(child));
  });
}

// What a worker runs has a session of its own, so no process group holds them all.
void kill_with_descendants(pid_t process) {
  kill(process, SIGSTOP);
  each_child_process(process, [](pid_t child) { kill_with_descendants(child); });
  kill(process, SIGKILL);
}

size_t resident_bytes(pid_t process) {
  size_t pages = 0;
  int column = 0;
  each_process_number("/proc/{}/statm", process, [&](int64_t number) {
    if (++column == 2) pages = number;
  });
  return pages * getpagesize();
}

}  // namespace bunraku
