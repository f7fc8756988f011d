#include <doctest/doctest.h>

#include "environment/legacy_facts.h"
#include "facts/core/resolvers.h"
#include "support/text.h"

namespace bunraku::facts {

TEST_CASE("each legacy fact that we resolve has a replacement, and no other fact has") {
  for (const CoreResolver& resolver : core_resolvers()) {
    for (const std::string_view listed : split(resolver.legacy, " ")) {
      const std::string name = replace_all(listed, "*", listed == "blockdevice_*" ? "sda_size" : "0");
      CHECK_MESSAGE(legacy_fact_replacement(name, FactSyntax::Manifest).has_value(), name);
    }
    for (const std::string_view name : split(resolver.structured, " "))
      CHECK_FALSE_MESSAGE(legacy_fact_replacement(name, FactSyntax::Manifest).has_value(), std::string(name));
  }
}

TEST_CASE("a replacement is written as its reader would write it") {
  CHECK(legacy_fact_replacement("::blockdevice_sda_size", FactSyntax::Manifest) ==
        "$facts['disks']['sda']['size_bytes']");
  CHECK(legacy_fact_replacement("mtu_eth0.5", FactSyntax::Hiera) == "%{facts.networking.interfaces.'eth0.5'.mtu}");
  CHECK(legacy_fact_replacement("processor10", FactSyntax::Erb) == "@facts['processors']['models'][10]");
}

}  // namespace bunraku::facts
