#pragma once

#include <string_view>

namespace bunraku {

/// `localhost`, or an address of loopback. No DNS server can make these lead to another machine.
bool is_loopback_name(std::string_view host);

}  // namespace bunraku
