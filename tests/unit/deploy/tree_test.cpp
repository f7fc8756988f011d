#include <fcntl.h>

#include <cstdio>

#include "deploy/pinned_modules.h"
#include "environment/lock_file.h"
#include "environment/settings.h"
#include "environment/tree_change.h"
#include "environment/tree_pin.h"
#include "scratch_directory.h"
#include "support/directories.h"

namespace bunraku {

TEST_CASE("a released pin learns of a deploy") {
  const ScratchDirectory root;
  const auto deploy = [&] {
    change_tree(root.path(), {{root.put("staged"), root.path("file"), root.path("retired")}});
  };
  for (const char* when : {"the first", "a later one"}) {
    CAPTURE(when);
    TreePin pin;
    pin.add(root.path());
    const std::string stamp = deploy_stamp(root.path());
    pin.release();
    CHECK(pin.hold());
    pin.release();
    deploy();
    CHECK_FALSE(pin.hold());
    CHECK(deploy_stamp(root.path()) != stamp);
    CHECK(thrown_name([&] { pin.verify(); }) == "tree-replaced");
  }
}

TEST_CASE("a reader undoes a change that a crash cut short, at whichever step") {
  for (int steps = 0; steps <= 4; ++steps) {
    CAPTURE(steps);
    const ScratchDirectory root;
    root.put("kept/file", "old");
    root.put("dropped/file", "old");
    root.put("s1/file", "new");
    root.put("s2/file", "new");
    std::string journal = "bunraku journal 1";
    for (const auto& [staged, target, retired] :
         {TreeMove{root.path("s1"), "kept", "r1"}, TreeMove{"", "dropped", "r2"},
          TreeMove{root.path("s2"), "added", "r3"}}) {
      struct stat status{};
      const std::string inode = lstat(staged.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
      for (const std::string& field : {staged, root.path(target), root.path(retired), inode}) journal += '\0' + field;
    }
    root.put(".bunraku/journal", journal);
    root.put(".bunraku/gate", "1");
    if (steps > 0) renameat2(AT_FDCWD, root.path("s1").c_str(), AT_FDCWD, root.path("kept").c_str(), RENAME_EXCHANGE);
    if (steps > 1) move_entry(root.path("s1"), root.path("r1"));
    if (steps > 2) move_entry(root.path("dropped"), root.path("r2"));
    if (steps > 3) move_entry(root.path("s2"), root.path("added"));

    TreePin pin;
    pin.add(root.path());
    CHECK(read_file(root.path("kept/file")) == "old");
    CHECK(read_file(root.path("dropped/file")) == "old");
    CHECK_FALSE(path_exists(root.path("added")));
    CHECK(pin.current());
  }
}

TEST_CASE("a lock of the first format opens, and a newer or damaged one is refused") {
  const ScratchDirectory root;
  const std::string text = R"({
  "format": 1,
  "modules": {
    "clock": {
      "forge": "acme-clock",
      "version": "1.2.3",
      "sha256": "00",
      "folder": "modules",
      "dependency": true
    }
  }
}
)";
  const auto read = [&](std::string_view lock) {
    return read_lock_file(root.put("modules.lock", lock)).value_or(std::vector<LockedModule>());
  };
  CHECK(lock_file_text(read(text)) == text);
  CHECK(thrown_name([&] { read(R"({"format": 2})"); }) == "lock-too-new");
  CHECK(thrown_name([&] { read(R"({"format": 1, "modules": {"a": {"git": "u", "commit": "-x"}}})"); }) ==
        "lock-invalid");
  CHECK(thrown_name([&] { read("<<<<<<< HEAD\n"); }) == "json-syntax");
}

TEST_CASE("a checkout's pinned modules go elsewhere, from the cache alone") {
  const ScratchDirectory top;
  top.put("web/init.pp", "one");
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"init", "-b", "main"}, {"add", "."}, {"commit", "--no-gpg-sign", "-m", "One"}}) {
    std::vector<std::string> command{"git", "-c", "user.name=A", "-c", "user.email=a@example.test"};
    command.insert(command.end(), words.begin(), words.end());
    REQUIRE(run_process(command, {.directory = top.path("web")}).succeeded());
  }
  top.put("checkout/Puppetfile", "moduledir 'vendor'\nmod 'web', git: '../web', branch: :control_branch\n");
  Settings settings;
  settings.set("module_working_dir", top.path("cache"));
  for (const std::string destination : {"first", "offline"}) {
    CHECK(install_pinned_modules(settings, top.path("checkout"), top.path(destination), "main") ==
          std::vector{top.path(destination + "/vendor")});
    CHECK(read_file(top.path(destination + "/vendor/web/init.pp")) == "one");
    remove_tree(top.path("web"));
  }
  CHECK(list_directory(top.path("checkout")) == std::vector<std::string>{"Puppetfile"});
}

}  // namespace bunraku
