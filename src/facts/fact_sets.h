#pragma once

#include <string>
#include <vector>

#include "value/value.h"

namespace bunraku {
class Settings;
}

namespace bunraku::facts {

/// The facts of a model node, foo.example.com, on one operating system.
struct FactSet {
  /// "debian-12", "ubuntu-24.04", "archlinux".
  std::string name;
  /// A Hash, as Facter prints it with the legacy facts.
  Value facts;
};

/// What the core resolvers of the settings' profile say of each system that is described in `fact_sets/` of the
/// installation. Nothing of this machine is in them.
std::vector<FactSet> fact_sets(const Settings& settings);

/// Whether a set's facts stand for an operating system and one of its releases, as metadata.json writes them.
bool describes_release(const Value& facts, std::string_view name, std::string_view release);

}  // namespace bunraku::facts
