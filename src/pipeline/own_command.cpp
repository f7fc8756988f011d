#include "pipeline/own_command.h"

#include <unistd.h>

#include <csignal>
#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace bunraku {
namespace {

void mask_reload_signal(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  sigprocmask(how, &signals, nullptr);
}

}  // namespace

void hold_reload_signal() { mask_reload_signal(SIG_BLOCK); }

void release_reload_signal() { mask_reload_signal(SIG_UNBLOCK); }

void require_runnable(const std::string& program) {
  if (access(program.c_str(), X_OK) != 0) throw system_failure("run", program);
}

void run_own_command_again(const std::string& program) {
  std::string line = read_file("/proc/self/cmdline");
  std::vector<char*> arguments;
  for (size_t start = 0; start < line.size(); start = line.find('\0', start) + 1) arguments.push_back(&line[start]);
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  throw system_failure("run", program);
}

}  // namespace bunraku
