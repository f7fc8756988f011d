#include "cli/restart.h"

#include <cstdlib>

#include "pipeline/own_command.h"
#include "support/files.h"
#include "support/log.h"
#include "support/process.h"
#include "support/process_status.h"
#include "support/text.h"

namespace bunraku::cli {

void restart_if_overtaken(const Error& error) {
  constexpr const char* kMarks = "BUNRAKU_RESTARTS";
  const std::string marks = environment_variable(kMarks).value_or("") + "x";
  if (error.name() != errors::kTreeReplaced || marks.size() > 2) return;
  const std::string line = join(process_arguments(), " ");
  if (contains(line, "/dev/fd/") || contains(line, "/dev/stdin")) return;
  log::info("New code was deployed meanwhile; compiling again");
  setenv(kMarks, marks.c_str(), 1);
  run_own_command_again(program_path());
}

}  // namespace bunraku::cli
