#include "engine/state.h"

#include <doctest/doctest.h>

#include "scratch_directory.h"
#include "support/clock.h"
#include "support/files.h"

namespace bunraku::engine {

TEST_CASE("the state survives any title, and forgets what is too old") {
  const ScratchDirectory directory;
  const std::string path = directory.path() + "/state.yaml";
  const std::vector<std::string> references{"Exec[a: \"b\"\n# é\xC2\x85\x7F]", "Exec[" + std::string(5000, 'x') + "]"};
  const timespec time = now();
  State state;
  for (const std::string& reference : references) {
    state[reference].checked = time;
    state[reference].audited.set("mode", Value::string("0644"));
  }
  state["File[/old]"].checked = timespec{.tv_sec = time.tv_sec - 100};
  state["File[/not-utf8-\xFF]"].checked = time;
  write_file_atomically(path, state.to_yaml(50));

  State loaded = State::load(path);
  for (const std::string& reference : references) {
    CHECK(loaded[reference].checked.value_or(timespec{}).tv_sec == time.tv_sec);
    CHECK((loaded[reference].audited.get("mode") == "0644"));
  }
  CHECK_FALSE(loaded["File[/old]"].checked.has_value());
}

TEST_CASE("a state of only times is read as the YAML parser would read it") {
  const ScratchDirectory directory;
  const std::string path = directory.path() + "/state.yaml";
  const auto reread = [&](const std::string& text) {
    write_file_atomically(path, text);
    return State::load(path).to_yaml(0);
  };
  const std::string checked = "  :checked: 2031-04-05 06:07:08.123456789 +02:00\n";
  const std::string synced = "  :synced: 2030-01-02 03:04:05.000000000 -07:00\n";
  const std::string first = "---\n\"Exec[a: #b]\":\n" + checked + synced;
  for (const std::string& rest :
       {std::string(), "\"File[/b]\":\n" + synced, "\"Exec[a: #b]\":\n" + checked, "\"File[/\\u0062]\":\n" + checked,
        "File[/c]:\n" + checked, std::string("  :mode: \"0644\"\n"),
        std::string("\"File[/d]\":\n  :checked: soon\n")}) {
    CAPTURE(rest);
    const std::string state = reread(first + rest);
    CHECK(state.starts_with("---\n\"Exec[a: #b]\":\n  :checked: 2031-04-0"));
    CHECK(state == reread(first + rest + "# This comment leaves the file to the parser.\n"));
  }
}

}  // namespace bunraku::engine
