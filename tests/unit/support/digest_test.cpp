#include "support/digest.h"

#include <doctest/doctest.h>

namespace bunraku {

TEST_CASE("a digest fed in pieces equals that of the whole") {
  for (const char* name : {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}) {
    Digest digest(*Digest::named(name));
    digest.update("a");
    digest.update("bc");
    CHECK(digest.finish_hex() == hex_digest(*Digest::named(name), "abc"));
  }
  CHECK(hex_digest(Digest::Algorithm::Sha224, "abc") == "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7");
  CHECK_FALSE(Digest::named("crc32"));
}

TEST_CASE("base64 is read strictly or leniently") {
  CHECK(base64_encode("\xff\xfe") == "//4=");
  CHECK(base64_decode("YQ==") == "a");
  for (const char* sloppy : {"YQ", "YR==", "Y Q==\n", "YQ==YQ=="}) {
    CHECK_FALSE(base64_decode(sloppy));
    CHECK(base64_decode_lenient(sloppy) == "a");
  }
  const std::string large(3'200'000, '\x9c');
  CHECK((base64_decode_lenient(base64_encode(large)) == large));
}

}  // namespace bunraku
