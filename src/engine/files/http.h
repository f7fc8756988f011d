#pragma once

#include <optional>
#include <string>

#include "engine/files/checksum.h"
#include "support/string_map.h"

namespace bunraku {
class Settings;
}

// Files on web servers. Failures throw Error, with no password from the URL in the message.
namespace bunraku::engine {

/// A resource's headers, by their names in lower case; nothing if the server does not offer it.
std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url);

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink);

}  // namespace bunraku::engine
