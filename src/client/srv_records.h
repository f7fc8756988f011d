#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bunraku::remote {

/// "host:port" for each SRV record of `SERVICE._tcp.DOMAIN`: by priority, and within one at random by weight.
std::vector<std::string> find_srv_servers(std::string_view service, std::string_view domain);

}  // namespace bunraku::remote
