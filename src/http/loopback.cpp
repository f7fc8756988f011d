#include "http/loopback.h"

#include <arpa/inet.h>

#include <string>

#include "support/text.h"

namespace bunraku {

bool is_loopback_name(std::string_view host) {
  if (host == "localhost" || host == "[::1]" || host == "::1") return true;
  in_addr address{};
  const std::string text(without_prefix(host, "::ffff:"));
  return inet_pton(AF_INET, text.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

}  // namespace bunraku
