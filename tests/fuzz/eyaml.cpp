#include "hiera/editing/document.h"
#include "targets.h"

namespace bunraku::fuzz {
namespace {

class NoCipher final : public bunraku::eyaml::Cipher {
 public:
  std::string encrypt(std::string_view plain) override { return std::string(plain); }
  std::string decrypt(std::string_view envelope) override { return std::string(envelope); }
};

}  // namespace

bool eyaml(std::string_view input) {
  NoCipher cipher;
  bunraku::eyaml::Document document("fuzz.eyaml", std::string(input), cipher);
  return succeeds([&] {
    document.plain();
    document.recrypted();
    document.encrypt_marked(document.marked(true));
    document.encrypt_marked(input);
  });
}

}  // namespace bunraku::fuzz
