#include <doctest/doctest.h>

#include "engine/types/package/version.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

void check_rising(VersionScheme scheme, std::string_view versions) {
  const auto all = split(versions, " ");
  for (size_t i = 0; i < all.size(); ++i) {
    for (size_t j = 0; j < all.size(); ++j) {
      const int order = compare_package_versions(scheme, all[i], all[j]);
      CHECK_MESSAGE(((order < 0) == (i < j) && (order > 0) == (i > j)), std::string(all[i]), " and ",
                    std::string(all[j]));
    }
  }
}

}  // namespace

TEST_CASE("each family of packages orders versions by its own rules") {
  check_rising(VersionScheme::Debian, "1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0-2 1.0a 1.0+dfsg 1.9 1.10 1:0.1");
  check_rising(VersionScheme::Rpm, "0:1.0~rc1-1 0:1.0-1 0:1.0-1.el9 0:1.0-10 0:1.0^git1-1 0:1.0a-1 0:1.0.1-1 1:0.1-1");
  check_rising(VersionScheme::Gem, "1.0.a 1.0.b1 1.0.b2 1.0 1.0.1 1.9 1.10");
  check_rising(VersionScheme::Pip,
               "1.0.dev1 1.0a1.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0+local 1.0.post1.dev1 1.0.post1 1.1 1!0.1");
}

TEST_CASE("an RPM version without a release or an epoch matches any") {
  CHECK(VersionRequirement(VersionScheme::Rpm, "1.2").allows("3:1.2-4.el9"));
  CHECK(VersionRequirement(VersionScheme::Rpm, "0:1.2-4.el9.x86_64").allows("1.2-4.el9"));
  CHECK_FALSE(VersionRequirement(VersionScheme::Rpm, "1.2-3").allows("1.2-4"));
}

TEST_CASE("the bound of an RPM range has the epoch 0 and no release, unless it gives them") {
  const auto allows = [](std::string_view range, std::string_view version) {
    return VersionRequirement(VersionScheme::Rpm, range).allows(version);
  };
  CHECK(allows(">1.5", "1.5-1"));
  CHECK_FALSE(allows("<=1.5", "1.5-1"));
  CHECK(allows("<=1.5-1", "1.5-1"));
  CHECK(allows(">=3", "1:1.0-1"));
  CHECK_FALSE(allows("<3", "1:1.0-1"));
  CHECK(VersionRequirement(VersionScheme::Rpm, ">0").best_of({"1:1.0-1", "9.0-1"}) == "1:1.0-1");
}

TEST_CASE("a range picks the highest version that all of its clauses allow") {
  const std::vector<std::string> versions{"1.1.9", "1.2.0", "1.2.7", "1.3.0", "2.0.0"};
  const auto best = [&](std::string_view text) {
    return VersionRequirement(VersionScheme::Gem, text).best_of(versions).value_or("none");
  };
  CHECK(best(">1.1 <1.3") == "1.2.7");
  CHECK(best("~> 1.2.0") == "1.2.7");
  CHECK(best("~> 1.2") == "1.3.0");
  CHECK(best(">= 1.2, != 2.0") == "1.3.0");
  CHECK(best("1.2") == "1.2.0");
  CHECK(best(">2") == "none");
}

}  // namespace bunraku::engine
