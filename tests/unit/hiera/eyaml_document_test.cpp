#include "hiera/editing/document.h"

#include <doctest/doctest.h>

#include <random>

#include "support/error.h"
#include "support/text.h"

namespace bunraku::eyaml {
namespace {

/// Like the real one, it never gives the same envelope twice.
class CountingCipher final : public Cipher {
 public:
  std::string encrypt(std::string_view plain) override { return fmt::format("{:060}{}", ++count_, plain); }
  std::string decrypt(std::string_view envelope) override { return std::string(envelope.substr(60)); }

 private:
  int count_ = 0;
};

}  // namespace

TEST_CASE("an edit changes only the block of the value that it changes") {
  constexpr std::string_view kPieces[] = {"a: ", ">\n  ", "\r\n", "\n", "# ", "]!", "caf\xe9", "\"", "DEC", "[", "\t"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test's choices must repeat.
  const auto noise = [&] {
    std::string text;
    for (size_t count = random() % 5; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
    return text;
  };
  for (int round = 0; round < 1000; ++round) {
    CountingCipher cipher;
    std::string others;
    for (int value = 0; value < 3; ++value) {
      const std::string envelope = cipher.encrypt(noise());
      others += noise() + (random() % 2 == 0 ? string_form(envelope) : block_form(envelope, "\r\n   ")) + noise();
    }
    others += "\nlast: ";
    const std::string original = others + string_form(cipher.encrypt("before"));
    CAPTURE(original);
    Document document("file", original, cipher);
    const std::string marked = document.marked(true);
    CHECK(document.encrypt_marked(marked) == original);
    const std::string changed = document.encrypt_marked(replace_all(marked, "before", "after"));
    REQUIRE(changed.starts_with(others));
    CHECK(Document("file", changed.substr(others.size()), cipher).plain() == "after");
  }
}

TEST_CASE("a broken mark is refused, since it would leave a secret in the clear") {
  for (const std::string_view edited : {"a: DEC::PKCS7[x]", "a: DEC::PKCS7[x]\nb: DEC::PKCS7[y]!", "a: DEC:PKCS7[x]!",
                                        "a: DEC::PKCS7[x]!y]!", "a: DEC::GPG[x]!", "a: DEC(x)::PKCS7[x]!"}) {
    CAPTURE(edited);
    CountingCipher cipher;
    CHECK_THROWS_AS(encrypt_marked("file", edited, cipher), Error);
  }
  CountingCipher cipher;
  CHECK(encrypt_marked("file", "motd: see [1]!", cipher) == "motd: see [1]!");
}

TEST_CASE("a wrapped block that is put in a comment goes on one line") {
  CountingCipher cipher;
  const std::string envelope = cipher.encrypt("x");
  Document document("file", "a: >\n  " + block_form(envelope, "\n  ") + "\n", cipher);
  const std::string edited = "# " + replace_all(trim(document.marked(true)), "\n", "\n# ");
  CHECK(document.encrypt_marked(edited) == "# a: >\n#   " + string_form(envelope));
}

}  // namespace bunraku::eyaml
