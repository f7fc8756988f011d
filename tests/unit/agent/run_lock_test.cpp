#include "agent/run_lock.h"

#include <doctest/doctest.h>

#include "scratch_folder.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku {

TEST_CASE("the run lock is held once, and a stale one is taken over") {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/agent_catalog_run.lock";
  write_file_atomically(path, "999999999");
  {
    const RunLock lock(path);
    CHECK_THROWS_AS(RunLock{path}, Error);
    CHECK(path_exists(path));
  }
  CHECK_FALSE(path_exists(path));
}

}  // namespace bunraku
