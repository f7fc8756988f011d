#pragma once

#include <string_view>

#include "environment/settings.h"
#include "support/function_ref.h"

namespace bunraku::server {

/// `bunraku console`: serves the console in plain HTTP on loopback, until SIGINT, SIGTERM or SIGHUP. Once it listens it
/// calls `announce` with the URL, which holds the only token. Throws Error if it cannot start or go on.
void run_local_console(const Settings& settings, int port, FunctionRef<void(std::string_view)> announce);

}  // namespace bunraku::server
