// Runs each target over its files in corpus/. Those named `refused-*` must be refused, and the others accepted.

#include <doctest/doctest.h>

#include "support/files.h"
#include "targets.h"

namespace bunraku::fuzz {
namespace {

void replay(std::string_view name, bool (*target)(std::string_view)) {
  const std::string directory = join_path("tests/fuzz/corpus", name);
  const std::vector<std::string> files = list_directory(directory);
  REQUIRE_FALSE(files.empty());
  for (const std::string& file : files) {
    CAPTURE(file);
    CHECK(target(read_file(join_path(directory, file))) == !file.starts_with("refused-"));
  }
}

}  // namespace

TEST_CASE("manifest") { replay("manifest", manifest); }
TEST_CASE("epp") { replay("epp", epp); }
TEST_CASE("hiera") { replay("hiera", hiera); }
TEST_CASE("eyaml") { replay("eyaml", eyaml); }
TEST_CASE("classifier") { replay("classifier", classifier); }
TEST_CASE("pql") { replay("pql", pql); }
TEST_CASE("redactor") { replay("redactor", redactor); }
TEST_CASE("settings") { replay("settings", settings); }
TEST_CASE("journal") { replay("journal", journal); }
TEST_CASE("command") { replay("command", command); }
TEST_CASE("frames") { replay("frames", frames); }
TEST_CASE("records") { replay("records", records); }

}  // namespace bunraku::fuzz
