#pragma once

#include <string_view>

namespace bunraku {

/// Puppet's `versioncmp`: -1, 0 or 1. With `ignore_trailing_zeroes`, 1.0.0 equals 1.
int compare_versions(std::string_view a, std::string_view b, bool ignore_trailing_zeroes = false);

}  // namespace bunraku
