#include "facts/configuration.h"

#include "facts/query.h"
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/hocon.h"

namespace bunraku::facts {
namespace {

/// One string, or the strings of an array.
std::vector<std::string> configured_strings(const Value& value) {
  std::vector<std::string> strings;
  for (const Value& item : flatten(value)) {
    if (item.is_string()) strings.emplace_back(item.as_string());
  }
  return strings;
}

Configuration interpret_configuration(const Value& file, const std::string& path) {
  Configuration configuration{
      .external_directories = configured_strings(dig_fact(file, "global.external-dir")),
      .custom_directories = configured_strings(dig_fact(file, "global.custom-dir")),
      .external = !dig_fact(file, "global.no-external-facts").truthy(),
      .custom = !dig_fact(file, "global.no-custom-facts").truthy() && !dig_fact(file, "global.no-ruby").truthy(),
      .has_ttls = dig_fact(file, "facts.ttls").is_array(),
      .path = path};
  const Value groups = dig_fact(file, "fact-groups");
  for (const std::string& name : configured_strings(dig_fact(file, "facts.blocklist"))) {
    const Value* group = groups.is_hash() ? groups.as_hash().find(name) : nullptr;
    const std::vector<std::string> members = group != nullptr ? configured_strings(*group) : std::vector{name};
    configuration.blocklist.insert(configuration.blocklist.end(), members.begin(), members.end());
  }
  return configuration;
}

}  // namespace

bool Configuration::blocks(std::string_view name) const { return contains(blocklist, name); }

Configuration read_configuration(const std::string& path) {
  if (path.empty()) {
    for (const std::string usual : {"/etc/puppetlabs/facter/facter.conf", "/etc/facter/facter.conf"}) {
      if (is_file(usual)) return read_configuration(usual);
    }
    return {};
  }
  try {
    return interpret_configuration(read_hocon_file(path), path);
  } catch (const Error& error) {
    if (is_system_failure(error)) throw;
    log::warning(fmt::format("ignoring {}: {}", path, error.summary()));
    return {};
  }
}

}  // namespace bunraku::facts
