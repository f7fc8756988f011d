#include "syntax/parser.h"
#include "targets.h"

namespace bunraku::fuzz {

bool epp(std::string_view input) {
  return succeeds([&] { ast::parse_epp_string(std::string(input), "/motd.epp", {.strict = ast::Strictness::Error}); });
}

}  // namespace bunraku::fuzz
