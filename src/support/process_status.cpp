#include "support/process_status.h"

#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/number_text.h"
#include "support/text.h"

namespace bunraku {
namespace {

time_t time_of_boot() {
  timespec since_boot{};
  clock_gettime(CLOCK_BOOTTIME, &since_boot);
  return std::time(nullptr) - since_boot.tv_sec;
}

}  // namespace

std::vector<std::string> process_arguments(std::string_view id) {
  const std::string line = read_file(fmt::format("/proc/{}/cmdline", id));
  std::vector<std::string> arguments;
  for (size_t at = 0; at < line.size(); at += arguments.back().size() + 1) arguments.emplace_back(&line[at]);
  return arguments;
}

std::optional<ProcessStatus> ProcessStatus::of(pid_t process) try {
  // The fields of proc(5), counted from the one after the name, which may itself hold blanks and brackets.
  constexpr size_t kState = 0;
  constexpr size_t kParent = 1;
  constexpr size_t kStartTicks = 19;
  const std::string line = read_file(fmt::format("/proc/{}/stat", process));
  const size_t name_start = line.find('(') + 1;
  const size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string_view> fields = split(std::string_view(line).substr(name_end + 2), " ");
  if (fields.size() <= kStartTicks || fields[kState] == "Z") return std::nullopt;
  return ProcessStatus{
      .name = line.substr(name_start, name_end - name_start),
      .command = join(process_arguments(std::to_string(process)), " "),
      .parent = static_cast<pid_t>(leading_integer(fields[kParent]).value_or(0)),
      .started = time_of_boot() + (leading_integer(fields[kStartTicks]).value_or(0) / sysconf(_SC_CLK_TCK))};
} catch (const Error&) {
  // The process has gone, which it may do in the middle of a read.
  return std::nullopt;
}

bool is_ancestor(pid_t process) {
  for (pid_t above = getppid(); above > 0; above = ProcessStatus::of(above).value_or(ProcessStatus()).parent) {
    if (above == process) return true;
  }
  return false;
}

}  // namespace bunraku
