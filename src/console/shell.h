#pragma once

#include <string>
#include <string_view>

namespace bunraku::console {

/// The files of assets/.
extern const std::string_view kStyle;
extern const std::string_view kScript;
extern const std::string_view kIcon;

/// The document at every page's address. It has no data: its script fetches that with the token.
std::string shell_document();

}  // namespace bunraku::console
