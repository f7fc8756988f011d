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

}  // namespace bunraku::remote
