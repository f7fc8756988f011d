#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bunraku {
class Settings;
}

// What an agent keeps between runs, in the files and forms that Puppet's agent uses too.
namespace bunraku::remote {

/// The environment that the server chose for the last run, or an empty string if that was the agent's own. Nothing if
/// the last run was no agent's, or left no record.
std::optional<std::string> last_server_environment(const Settings& settings);

/// Nothing if the cache is turned off.
std::optional<std::string> cached_catalog_path(const Settings& settings, std::string_view node);
std::optional<std::string> read_cached_catalog(const Settings& settings, std::string_view node);
/// A failure is only logged.
void write_cached_catalog(const Settings& settings, std::string_view node, std::string_view json);

}  // namespace bunraku::remote
