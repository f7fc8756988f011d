// Runs each target over its files in corpus/. Those named `refused-*` must be refused, and the others accepted.

#include <doctest/doctest.h>

#include <random>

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

/// Replays, and then gives the target seeded mutations of each file. Only a crash or a stray exception fails those.
void replay_and_mutate(std::string_view name, bool (*target)(std::string_view)) {
  replay(name, target);
  constexpr int kRounds = 400;
  constexpr size_t kLongestPiece = 12;
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::string directory = join_path("tests/fuzz/corpus", name);
  for (const std::string& file : list_directory(directory)) {
    const std::string original = read_file(join_path(directory, file));
    for (int round = 0; round < kRounds; ++round) {
      std::string text = original;
      for (int edits = 0; edits <= round % 4; ++edits) {
        const std::string piece = round % 8 == 0
                                      ? std::string(1, static_cast<char>(random()))
                                      : original.substr(random() % original.size(), random() % kLongestPiece);
        const size_t at = random() % (text.size() + 1);
        text.replace(at, random() % kLongestPiece, piece);
      }
      CAPTURE(text);
      CHECK_NOTHROW(target(text));
    }
  }
}

}  // namespace

TEST_CASE("manifest") { replay_and_mutate("manifest", manifest); }
TEST_CASE("epp") { replay("epp", epp); }
TEST_CASE("hiera") { replay("hiera", hiera); }
TEST_CASE("eyaml") { replay("eyaml", eyaml); }
TEST_CASE("causes") { replay("causes", causes); }
TEST_CASE("classifier") { replay("classifier", classifier); }
TEST_CASE("packages") { replay_and_mutate("packages", packages); }
TEST_CASE("units") { replay_and_mutate("units", units); }
TEST_CASE("metadata") { replay_and_mutate("metadata", metadata); }
TEST_CASE("hocon") { replay_and_mutate("hocon", hocon); }
TEST_CASE("pql") { replay("pql", pql); }
TEST_CASE("redactor") { replay("redactor", redactor); }
TEST_CASE("settings") { replay("settings", settings); }
TEST_CASE("journal") { replay("journal", journal); }
TEST_CASE("command") { replay("command", command); }
TEST_CASE("frames") { replay("frames", frames); }
TEST_CASE("records") { replay("records", records); }

}  // namespace bunraku::fuzz
