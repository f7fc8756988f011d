#include "support/redactor.h"

#include <doctest/doctest.h>

#include <random>

#include "support/digest.h"

namespace bunraku {
namespace {

Redactor redactor_of(std::initializer_list<std::string_view> secrets) {
  Redactor redactor;
  for (const std::string_view secret : secrets) redactor.add(secret);
  return redactor;
}

TEST_CASE("secrets that overlap or contain one another leave no remainder") {
  CHECK(redactor_of({"admin", "admin-Xk29fq"}).redact("a admin-Xk29fq b admin") == "a [redacted] b [redacted]");
  CHECK(redactor_of({"abcdef", "defghi"}).redact("<abcdefghi>") == "<[redacted]>");
  CHECK(redactor_of({"abab"}).redact("<ababab>") == "<[redacted]>");
  CHECK(redactor_of({"ab", " x "}).redact("ab x") == "ab x");
}

TEST_CASE("redacting twice changes nothing more") {
  const Redactor redactor = redactor_of({"act", "red"});
  CHECK(redactor.redact(redactor.redact("in red, act")) == "in [redacted], [redacted]");
}

TEST_CASE("a secret is found in its escaped forms") {
  const Redactor redactor = redactor_of({"p'a\"s\\s é&+#{\t😀"});
  for (const std::string form : {
           R"(p'a\"s\\s é&+\#{\t😀)",
           R"(p'a\"s\\s \xC3\xA9&+\#{\t\xF0\x9F\x98\x80)",
           R"(p'a\"s\\s \u00E9&+\#{\t\u{1F600})",
           R"(p'a\"s\\s \u00e9\u0026+#{\t\ud83d\ude00)",
           R"(p\'a"s\\s \303\251&+#{\t\360\237\230\200)",
           R"(p'a\\\\\\\"s\\\\\\\\s é&+#{\\\\t😀)",
           "p\\'a\\\"s\\\\s\\ \\é\\&+\\#\\{\\\t\\😀",
           "p'\\''a\"s\\s é&+#{\t😀",
           "p'\"'\"'a\"s\\s é&+#{\t😀",
           "p''a\"s\\s é&+#{\t😀",
           R"(p'\\''a\"s\\s é&+\#{\t😀)",
           "p%27a%22s%5Cs%20%C3%A9%26+%23%7B%09%F0%9F%98%80",
           "p%27a%22s%5cs+%c3%a9%26%2b%23%7b%09%f0%9f%98%80",
           "p&#39;a&quot;s\\s &#xE9;&amp;+#{\t😀",
       }) {
    CAPTURE(form);
    CHECK(redactor.redact("a\\n%20 <" + form + "> b") == "a\\n%20 <[redacted]> b");
  }
}

TEST_CASE("a secret is found in base 64 at any alignment, wrapped or not, and in hexadecimal") {
  const Redactor redactor = redactor_of({"hunter2-secret"});
  CHECK(redactor.redact("Basic " + base64_encode("hunter2-secret")) == "Basic [redacted]=");
  CHECK(redactor.redact("Basic " + base64_encode("bob:hunter2-secret")) == "Basic Ym9iO[redacted]");
  CHECK(redactor.redact("x" + base64_encode("al:hunter2-secret").insert(8, "\n")) == "xYWw6[redacted]=");
  CHECK(redactor.redact(base64_encode("jill:hunter2-secret").insert(12, "\\n")) == "amlsbD[redacted]==");
  CHECK(redactor.redact("0xa" + hex_encode("hunter2-secret") + ".") == "0xa[redacted].");
}

TEST_CASE("each line of a secret is a secret, and a short line only as a whole word") {
  const Redactor redactor = redactor_of({"first line\r\n  second line\r\nend\r\n}\r\n"});
  CHECK(redactor.redact("> second line\n> first line") == "> [redacted]\n> [redacted]");
  CHECK(redactor.redact("depends } end") == "depends } [redacted]");
  CHECK(redactor.is_part_of_secret(" cond li"));
  CHECK_FALSE(redactor.is_part_of_secret("li"));
}

TEST_CASE("a long secret goes as one, and many secrets may alternate with searches") {
  Redactor redactor;
  std::string all;
  for (int number = 0; number < 2000; ++number) {
    const std::string secret = "password-" + std::to_string(number) + ";";
    REQUIRE_FALSE(redactor.found_in(secret));
    redactor.add(secret);
    REQUIRE(redactor.redact("<" + secret + ">") == "<[redacted]>");
    all += std::to_string(number) + ",";
  }
  redactor.add(all);
  CHECK(redactor.redact("<" + all + ">") == "<[redacted]>");
}

TEST_CASE("the redactor agrees with a search for each secret at each offset") {
  std::mt19937 random(16);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  const auto random_string = [&](size_t size) {
    std::string text;
    while (text.size() < size) text += "!?."[random() % 3];
    return text;
  };
  for (int round = 0; round < 300; ++round) {
    const std::string text = random_string(60);
    Redactor redactor;
    std::string expected = text;
    for (int count = 0; count < 8; ++count) {
      const std::string secret = random_string(3 + random() % 4);
      redactor.add(secret);
      for (size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 1))
        expected.replace(at, secret.size(), secret.size(), '*');
    }
    std::string found = text;
    for (const Span span : redactor.find(text))
      found.replace(span.start, span.end - span.start, span.end - span.start, '*');
    REQUIRE(found == expected);
  }
}

}  // namespace
}  // namespace bunraku
