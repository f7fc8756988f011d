#pragma once

#include <string>
#include <string_view>

#include "support/function_ref.h"

namespace bunraku {

struct HostName {
  std::string host;
  std::string domain;  ///< Empty if the machine has none.

  std::string fqdn() const { return domain.empty() ? host : host + "." + domain; }
};

/// Facter's rule. The domain comes from the kernel's name for the machine, else from the canonical name that the
/// resolver gives for it, else from the text of resolv.conf. The later sources are asked only if need be.
HostName derive_host_name(std::string_view kernel_name, FunctionRef<std::string(const std::string&)> canonical_name,
                          FunctionRef<std::string()> resolver_configuration);

/// This machine's, worked out once.
const HostName& host_name();

}  // namespace bunraku
