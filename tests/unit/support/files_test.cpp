#include <unistd.h>

#include "scratch_directory.h"
#include "support/directories.h"
#include "support/scratch.h"

namespace bunraku {

TEST_CASE("an atomic write can keep the file's owner, or take the directory's") {
  const ScratchDirectory directory;
  const uid_t owner = geteuid() == 0 ? 4321 : geteuid();
  const std::string kept = directory.put("kept", "old");
  REQUIRE(chown(kept.c_str(), owner, -1) == 0);
  write_file_atomically(kept, "new", 0640, {.keep_owner = true, .sync_directory = true});
  CHECK(read_file(kept) == "new");
  CHECK(entry_status(kept).st_uid == owner);
  CHECK((entry_status(kept).st_mode & ALLPERMS) == 0640);

  REQUIRE(chown(directory.path().c_str(), owner, -1) == 0);
  write_file_atomically(directory.path("fresh"), "", 0600, {.keep_owner = true});
  CHECK(entry_status(directory.path("fresh")).st_uid == owner);
  CHECK(list_directory(directory.path()) == std::vector<std::string>{"fresh", "kept"});
}

TEST_CASE("a scratch directory is removed, and in a home also what a killed run left") {
  std::string file;
  {
    const Scratch scratch(Scratch::Temporary{"bunraku-test-"});
    file = scratch / "file";
    write_new_file(file, "x");
  }
  CHECK_FALSE(path_exists(std::string(parent_path(file))));

  const ScratchDirectory directory;
  const std::string left = directory.put("home/left");
  {
    const Scratch scratch(directory.path("home"));
    CHECK(is_directory(scratch.path()));
    CHECK_FALSE(path_exists(left));
  }
  CHECK(list_directory(directory.path()).empty());
}

}  // namespace bunraku
