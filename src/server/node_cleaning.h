#pragma once

#include <string_view>

namespace bunraku {
class Settings;
}

namespace bunraku::server {

/// Revokes and removes the node's certificate if this machine holds the CA, and deletes the node from the store,
/// the files of facts, `yamldir` and `reportdir`. False if none of them knew it. After an Error, calling it again does
/// the rest. The CA's own server is refused without `force`.
bool clean_node(const Settings& settings, std::string_view given_name, bool force);

}  // namespace bunraku::server
