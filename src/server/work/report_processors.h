#pragma once

#include <string>

#include "server/configuration.h"
#include "value/value.h"

// The processors in the setting `reports`, for a report that the store has. One that fails is logged, and stops no
// other.

namespace bunraku {
class Environment;
}

namespace bunraku::server {

class Worker;

/// `store` and `log`.
void run_local_processors(const Settings& settings, const std::string& node, const Value& report);
/// Whether there are others. They may wait for the network or load a module's Ruby, and so have a lane of their own.
bool has_slow_processors(const Settings& settings);
void run_slow_processors(const Worker& worker, Environment& environment, const std::string& node, const Value& report);
/// The part of `http` that needs the server's key. Throws Error.
void post_report(const Configuration& configuration, std::string_view yaml);

}  // namespace bunraku::server
