#include "environment/kept_trees.h"

#include <unistd.h>

#include <list>

#include "environment/tree_pin.h"
#include "scratch_directory.h"
#include "support/directories.h"

namespace bunraku {
namespace {

/// Replaces the directory `target` with one that holds `file`.
void deploy_directory(const ScratchDirectory& top, const std::string& target, const std::string& contents) {
  remove_tree(top.path("retired"));
  top.put("staged/file", contents);
  change_tree(top.path("root"), {{top.path("staged"), top.path("root/" + target), top.path("retired")}});
}

void begin_run(TreePin& pin, const ScratchDirectory& top) {
  pin.add(top.path("root"));
  pin.lease();
  pin.follow();
}

std::string read_in_run(TreePin& pin, const std::string& path) {
  const PathRedirect redirect(&pin);
  return read_file_if_present(path).value_or("absent");
}

}  // namespace

TEST_CASE("a run keeps its version through deploys of different directories, and through links") {
  const ScratchDirectory top;
  for (const char* path : {"root/modules/a/file", "root/site/b/file", "elsewhere/c/file", "root/ssl/key"}) {
    top.put(path, "old");
  }
  REQUIRE(symlink("../elsewhere", top.path("root/linked").c_str()) == 0);
  REQUIRE(symlink(top.path("root/site/b").c_str(), top.path("root/modules/absolute").c_str()) == 0);
  TreePin pin;
  begin_run(pin, top);
  for (const char* target : {"modules/a", "modules/added", "site/b", "linked/c"}) deploy_directory(top, target, "new");

  for (const std::string directory : {"modules/a", "site/b", "linked/c", "modules/absolute"}) {
    CAPTURE(directory);
    CHECK(read_file(top.path("root/" + directory + "/file")) == "new");
    CHECK(read_in_run(pin, top.path("root/" + directory + "/file")) == "old");
  }
  CHECK(read_in_run(pin, top.path("root/modules/added/file")) == "absent");
  // What no deploy touches is not copied.
  CHECK(pin.locate(top.path("root/ssl/key")) == top.path("root/ssl/key"));
}

TEST_CASE("a version is kept only under a lease, and only so many are") {
  const ScratchDirectory top;
  const std::string root = top.path("root");
  const std::string file = top.put("root/modules/a/file", "none");
  deploy_directory(top, "modules/a", "0");
  CHECK_FALSE(find_kept_tree(root, ""));
  CHECK(VersionLease({root, ""}).came_too_late());

  std::list<TreePin> runs;
  for (size_t version = 1; version <= kMostKeptTrees + 1; ++version) {
    begin_run(runs.emplace_back(), top);
    deploy_directory(top, "modules/a", std::to_string(version));
  }
  CHECK(thrown_name([&] { read_in_run(runs.front(), file); }) == "code-version-gone");
  runs.pop_front();
  CHECK(discard_unleased_trees(root));
  CHECK(read_in_run(runs.front(), file) == "1");
  runs.clear();
  CHECK_FALSE(discard_unleased_trees(root));
}

}  // namespace bunraku
