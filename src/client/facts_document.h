#pragma once

#include <string>
#include <string_view>

namespace bunraku {
class Facts;
class Settings;
}  // namespace bunraku

namespace bunraku::remote {

/// Every fact, as the JSON that a server takes. Warns where they pass the `_soft_limit` settings.
std::string facts_document(const Settings& settings, std::string_view node, Facts& facts);

/// Whether this machine is an agent, whose facts belong in its server's store and not in one of its own.
bool has_server(const Settings& settings);
/// For `facts upload`. Throws Error.
void upload_facts(const Settings& settings, const std::string& node, Facts& facts);

}  // namespace bunraku::remote
