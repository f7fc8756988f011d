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

}  // namespace bunraku::engine
