#include "cli/restart.h"

#include <unistd.h>

#include <cstdlib>

#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"

namespace bunraku::cli {

void restart_if_overtaken(const Error& error) {
  constexpr const char* kMarks = "BUNRAKU_RESTARTS";
  const std::string marks = environment_variable(kMarks).value_or("") + "x";
  if (error.name() != "tree-replaced" || marks.size() > 2) return;
  std::string line = read_file("/proc/self/cmdline");
  if (contains(line, "/dev/fd/") || contains(line, "/dev/stdin")) return;
  std::vector<char*> arguments;
  for (size_t start = 0; start < line.size(); start = line.find('\0', start) + 1) arguments.push_back(&line[start]);
  arguments.push_back(nullptr);
  log::info("New code was deployed meanwhile; compiling again");
  setenv(kMarks, marks.c_str(), 1);
  execv(program_path().c_str(), arguments.data());
}

}  // namespace bunraku::cli
