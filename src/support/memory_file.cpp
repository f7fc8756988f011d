#include "support/memory_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include "support/error.h"

namespace bunraku {

Descriptor memory_file(std::string_view bytes) {
  Descriptor file(memfd_create("bunraku", MFD_CLOEXEC));
  if (!file) throw system_failure("create", "a file in memory");
  write_all(file.get(), bytes, "a file in memory");
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace bunraku
