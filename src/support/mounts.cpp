#include "support/mounts.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"

namespace bunraku {

std::string mount_id_of(int fd) {
  const std::string details = read_file(fmt::format("/proc/self/fdinfo/{}", fd));
  const size_t start = std::min(details.find("mnt_id:"), details.size());
  return details.substr(start, details.find('\n', start) - start);
}

}  // namespace bunraku
