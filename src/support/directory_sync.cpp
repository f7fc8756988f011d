#include "support/directory_sync.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "support/error.h"
#include "support/files.h"

namespace bunraku {

void sync_directory(const std::string& path) {
  const Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory || (fsync(directory.get()) != 0 && errno != EINVAL)) throw system_failure("sync", path);
}

}  // namespace bunraku
