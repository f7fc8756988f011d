#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "engine/files/path_handle.h"

namespace bunraku::engine {

/// The attributes of `file` for the parts of a label, in order.
constexpr std::array<std::string_view, 4> kLabelAttributes{"seluser", "selrole", "seltype", "selrange"};

/// An SELinux context. A part is empty where there is none, or none is wanted.
using SecurityLabel = std::array<std::string, 4>;

/// Nothing unless SELinux is on and the file's file system stores labels. libselinux is loaded only then.
std::optional<SecurityLabel> label_of(const PathHandle& handle);
/// What the policy gives a file of this path and kind.
SecurityLabel default_label(const std::string& path, mode_t kind);
void set_label(const PathHandle& handle, const SecurityLabel& label);

}  // namespace bunraku::engine
