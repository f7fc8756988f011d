#pragma once

#include <string>

namespace bunraku {

/// Tells apart the mounts that open files are on, also two of one file system. statx can only from Linux 5.8.
std::string mount_id_of(int fd);

}  // namespace bunraku
