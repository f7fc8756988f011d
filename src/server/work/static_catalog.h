#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"

namespace bunraku {
class Environment;
}

namespace bunraku::server {

/// It never starts with a dash, so it cannot pass for an option of the command that is given it.
bool is_code_id(std::string_view text);
/// What `command` prints for the environment. Throws Error if it fails, or that is no code id.
std::string current_code_id(const std::string& command, const Environment& environment);

/// The keys `metadata` and `recursive_metadata` of a static catalog, for the files that come from modules inside the
/// environment's directory. `checksum_types` is the agent's list, between dots. Throws Error if such a source is
/// missing. `on_progress` is as for FileServer.
Hash inlined_metadata(const Catalog& catalog, const Environment& environment, std::string_view checksum_types,
                      const std::function<void()>& on_progress);

}  // namespace bunraku::server
