#include "agent/own_command.h"

#include <unistd.h>

#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace bunraku {

void run_own_command_again(const std::string& program) {
  std::string line = read_file("/proc/self/cmdline");
  std::vector<char*> arguments;
  for (size_t start = 0; start < line.size(); start = line.find('\0', start) + 1) arguments.push_back(&line[start]);
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  throw system_failure("run", program);
}

}  // namespace bunraku
