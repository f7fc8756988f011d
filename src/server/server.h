#pragma once

#include "environment/settings.h"

namespace bunraku::server {

/// Serves until SIGTERM or SIGINT, finishes the requests under way, and returns the exit status. On SIGHUP it does
/// the same but then runs the program anew, keeping the listening socket. Throws Error if it cannot start.
///
/// It is three kinds of process. The front one speaks TLS and HTTP, checks access and queues requests, and waits for
/// nothing. The fork server is forked before any key is read, and makes the workers. They do all the rest.
int run_server(const Settings& settings);

}  // namespace bunraku::server
