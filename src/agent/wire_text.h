#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku::remote {

/// JSON, or PSON, which a Puppet 7 server falls back on when a string is not UTF-8. `origin` is for errors.
Value parse_server_text(std::string_view text, std::string_view origin);

/// JSON for any value: a byte that is not UTF-8 becomes U+FFFD, and an infinite number becomes text. One odd line of
/// a command's output must not cost the whole report.
std::string json_for_server(const Value& value);

/// The text under a key; empty if `data` is no hash or holds no text there.
std::string text_field(const Value& data, std::string_view key);

}  // namespace bunraku::remote
