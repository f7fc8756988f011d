#pragma once

#include "support/error.h"

namespace bunraku::cli {

/// If `error` says that a deploy overtook a compile, runs this same command afresh, because the Ruby that it has loaded
/// cannot be unloaded. It returns for any other error, on the third time, and if an argument is a pipe that has been
/// read. The command must have printed and changed nothing.
void restart_if_overtaken(const Error& error);

}  // namespace bunraku::cli
