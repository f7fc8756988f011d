#include "engine/run_lock.h"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "scratch_directory.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku {

TEST_CASE("the run lock is held once, and a stale one is taken over") {
  const ScratchDirectory directory;
  const std::string path = directory.path() + "/agent_catalog_run.lock";
  write_file_atomically(path, "999999999");
  {
    const RunLock lock(path);
    CHECK_THROWS_AS(RunLock{path}, Error);
    CHECK(path_exists(path));
  }
  CHECK_FALSE(path_exists(path));
}

TEST_CASE("a lock is stale if its process began after it was written") {
  const ScratchDirectory directory;
  const std::string path = directory.path() + "/agent_catalog_run.lock";
  prctl(PR_SET_NAME, "puppet");
  const pid_t lookalike = fork();
  if (lookalike == 0) {
    alarm(60);
    pause();
  }
  write_file_atomically(path, std::to_string(lookalike));
  CHECK_THROWS_AS(RunLock{path}, Error);
  const timespec long_ago[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
  utimensat(AT_FDCWD, path.c_str(), long_ago, 0);
  CHECK_NOTHROW(RunLock{path});
  kill(lookalike, SIGKILL);
  waitpid(lookalike, nullptr, 0);
}

}  // namespace bunraku
