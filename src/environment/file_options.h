#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "support/source.h"

namespace bunraku {

/// What `{owner = service, group = root, mode = 640}` after a path in puppet.conf asks for.
struct FileOptions {
  std::string owner;  ///< "root", "service" or empty.
  std::string group;  ///< Likewise.
  std::optional<mode_t> mode;

  /// Takes what lies between the braces, over what an earlier call gave. Throws Error at `location`.
  void read(std::string_view text, Location location);
};

}  // namespace bunraku
