#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bunraku {

/// The portable build carries its own Ruby and libraries, in PREFIX/lib/bunraku/runtime. Any other uses the system's.
bool has_own_runtime();
/// A path there, such as "bin/gem". Nothing for a build that has no runtime.
std::optional<std::string> own_runtime_path(std::string_view name);

}  // namespace bunraku
