#include "support/process_tree.h"

#include <unistd.h>

#include <csignal>

#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// The numbers in a file under /proc; none if the process has gone.
std::vector<int64_t> process_numbers(const std::string& path) {
  std::vector<int64_t> numbers;
  try {
    const std::string text = read_file(path);
    for (const std::string_view word : split(trim(text), " ")) numbers.push_back(leading_integer(word).value_or(0));
  } catch (const Error&) {
    numbers.clear();
  }
  return numbers;
}

}  // namespace

// What a worker runs has a session of its own, so no process group holds them all.
void kill_with_descendants(pid_t process) {
  kill(process, SIGSTOP);
  for (const int64_t child : process_numbers(fmt::format("/proc/{0}/task/{0}/children", process))) {
    if (child > 1) kill_with_descendants(static_cast<pid_t>(child));
  }
  kill(process, SIGKILL);
}

size_t resident_bytes(pid_t process) {
  const std::vector<int64_t> pages = process_numbers(fmt::format("/proc/{}/statm", process));
  return pages.size() > 1 ? pages[1] * sysconf(_SC_PAGESIZE) : 0;
}

}  // namespace bunraku
