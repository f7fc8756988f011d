#include "support/output_excerpt.h"

#include <doctest/doctest.h>

#include "support/redactor.h"
#include "support/text.h"

namespace bunraku {

TEST_CASE("output that fits the two parts is kept whole") {
  for (const std::string& output : {std::string(), std::string(2 * OutputExcerpt::kPartBytes, 'x'),
                                    std::string(2 * OutputExcerpt::kPartLines, '\n')}) {
    CHECK(excerpt_of(output) == output);
  }
}

TEST_CASE("longer output keeps its start and end, and counts the rest") {
  const std::string lines(OutputExcerpt::kPartLines, '\n');
  CHECK(excerpt_of(lines + "a\n" + lines) == lines + "[2 bytes of output left out]\n" + lines);

  const std::string first(OutputExcerpt::kPartBytes - 1, 'a');
  const std::string last(OutputExcerpt::kPartBytes - 1, 'z');
  OutputExcerpt excerpt;
  excerpt.append(first + "é");
  for (int piece = 0; piece < 100; ++piece) excerpt.append(std::string(100'000, '-'));
  excerpt.append("é" + last);
  CHECK(excerpt.text() == first + "\n[10000002 bytes of output left out]\né" + last);
}

TEST_CASE("no cut leaves a part of a secret") {
  const std::string first(OutputExcerpt::kPartBytes - 5, '.');
  const std::string last(OutputExcerpt::kPartBytes - 5, '.');
  const std::string output = first + "SECRET%20WORD" + std::string(100, '.') + "SECRET WORD" + last;
  REQUIRE(contains(excerpt_of(output), "SECRE"));
  known_secrets().add("SECRET WORD");
  CHECK(excerpt_of(output) == first + "\n[124 bytes of output left out]\n" + last);
  known_secrets() = Redactor();
}

}  // namespace bunraku
