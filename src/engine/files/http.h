#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/checksum.h"
#include "support/string_map.h"

namespace bunraku {
class Settings;
}

// Files on web servers, through libcurl, which is loaded on first use. Redirects are followed, and the `http_`
// settings apply. Failures throw Error, with no password from the URL in the message.
namespace bunraku::engine {

/// A resource's headers, by their names in lower case; nothing if the server does not offer it.
std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url);

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink);

/// `url` without its password, for messages.
std::string url_for_display(std::string_view url);

}  // namespace bunraku::engine
