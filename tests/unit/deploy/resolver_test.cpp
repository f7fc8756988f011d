#include "deploy/resolver.h"

#include "scratch_directory.h"

namespace bunraku {
namespace {

/// The choices, or the error's message.
std::string resolved(const std::vector<Release>& all, const std::vector<std::string>& wanted) {
  Resolver resolver([&](const std::string& title) {
    std::vector<Release> found = all;
    std::erase_if(found, [&](const Release& release) { return release.title != title; });
    return found;
  });
  for (const std::string& title : wanted) resolver.require({title, ""}, "the test");
  std::string text;
  try {
    for (const auto& [name, release] : resolver.solve()) text += fmt::format("{} {};", name, release.version);
  } catch (const Error& error) {
    return error.message();
  }
  return text;
}

}  // namespace

TEST_CASE("a later requirement revises an earlier choice") {
  CHECK(resolved({{"a-base", "2.0.0", {}}, {"a-base", "1.0.0", {}}, {"a-app", "1.0.0", {{"a-base", "1.x"}}}},
                 {"a-base", "a-app"}) == "base 1.0.0;app 1.0.0;");
}

TEST_CASE("modules may need each other") {
  CHECK(resolved({{"a-x", "1.0.0", {{"a-y", ""}}}, {"a-y", "1.0.0", {{"a-x", "1.x"}}}}, {"a-x"}) == "x 1.0.0;y 1.0.0;");
}

TEST_CASE("two authors cannot share a directory") {
  CHECK(resolved({{"a-x", "1.0.0", {}}, {"b-x", "1.0.0", {}}, {"a-app", "1.0.0", {{"b-x", ""}}}}, {"a-x", "a-app"}) ==
        "no version of 'x' will do: the test requires a-x, but a-app 1.0.0 requires b-x");
}

TEST_CASE("one conflict among many free choices is found without trying them all") {
  std::vector<Release> all{{"a-new", "1.0.0", {{"a-base", "2.x"}}},
                           {"a-old", "1.0.0", {{"a-base", "1.x"}}},
                           {"a-base", "2.0.0", {}},
                           {"a-base", "1.0.0", {}}};
  std::vector<std::string> wanted{"a-new"};
  for (int module = 0; module < 30; ++module) {
    wanted.push_back(fmt::format("a-m{}", module));
    for (int version = 9; version > 0; --version) all.push_back({wanted.back(), fmt::format("{}.0.0", version), {}});
  }
  wanted.emplace_back("a-old");
  CHECK(resolved(all, wanted) ==
        "no version of 'base' will do: a-new 1.0.0 requires a-base 2.x, but a-old 1.0.0 requires a-base 1.x");
}

}  // namespace bunraku
