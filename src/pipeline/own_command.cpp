#include "pipeline/own_command.h"

#include <unistd.h>

#include <csignal>

#include "support/child.h"
#include "support/error.h"
#include "support/process_status.h"

namespace bunraku {
namespace {

void mask_reload_signal(int how) {
  const sigset_t signals = signal_set({SIGHUP});
  sigprocmask(how, &signals, nullptr);
}

}  // namespace

void hold_reload_signal() { mask_reload_signal(SIG_BLOCK); }

void release_reload_signal() { mask_reload_signal(SIG_UNBLOCK); }

void require_runnable(const std::string& program) {
  if (access(program.c_str(), X_OK) != 0) throw system_failure("run", program);
}

void run_own_command_again(const std::string& program) {
  std::vector<std::string> own = process_arguments();
  std::vector<char*> arguments;
  arguments.reserve(own.size() + 1);
  for (std::string& argument : own) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  throw system_failure("run", program);
}

}  // namespace bunraku
