#include "support/host_name.h"

#include <netdb.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"

namespace bunraku {
namespace {

std::string resolve_canonical_name(const std::string& host) {
  const addrinfo hints{.ai_flags = AI_CANONNAME, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return "";
  std::string name = found->ai_canonname != nullptr ? found->ai_canonname : "";
  freeaddrinfo(found);
  return name;
}

std::string first_resolver_value(std::string_view configuration, std::string_view keyword) {
  for (std::string_view line : split(configuration, "\n")) {
    if (!line.starts_with(keyword) || line.size() == keyword.size() || !is_space(line[keyword.size()])) continue;
    line = trim(line.substr(keyword.size()));
    if (!line.empty()) return std::string(line.substr(0, line.find_first_of(" \t")));
  }
  return "";
}

HostName split_host_name(std::string_view name) {
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {std::string(name), ""};
  return {std::string(name.substr(0, dot)), std::string(name.substr(dot + 1))};
}

}  // namespace

HostName derive_host_name(std::string_view kernel_name, FunctionRef<std::string(const std::string&)> canonical_name,
                          FunctionRef<std::string()> resolver_configuration) {
  HostName name = split_host_name(kernel_name);
  if (!name.domain.empty()) return name;
  if (const std::string canonical = canonical_name(name.host); canonical.starts_with(name.host + ".")) {
    name.domain = split_host_name(canonical).domain;
  }
  if (!name.domain.empty()) return name;
  const std::string configuration = resolver_configuration();
  name.domain = first_resolver_value(configuration, "domain");
  if (name.domain.empty()) name.domain = first_resolver_value(configuration, "search");
  // systemd-resolved writes "search ." to say that there is none.
  if (name.domain == ".") name.domain.clear();
  return name;
}

const HostName& host_name() {
  static const HostName name = [] {
    utsname system{};
    uname(&system);
    static constexpr const char* kPath = "/etc/resolv.conf";
    return derive_host_name(
        system.nodename, [](const std::string& host) { return resolve_canonical_name(host); },
        [] { return access(kPath, R_OK) == 0 ? read_file(kPath) : ""; });
  }();
  return name;
}

}  // namespace bunraku
