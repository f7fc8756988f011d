#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "value/value.h"

namespace bunraku::preview {

/// A node that does not exist, on which `check --os` compiles classes.
struct System {
  std::string name;
  Value facts;
  std::string certname = "foo.example.com";
  /// For `$trusted`: each a Hash, or undef.
  Value extensions;
  Value external;

  Value trusted() const;
};

/// Our fact sets as an agent of the settings' profile would send them, with the usual facts of modules and those that
/// `spec/default_facts.yml` and `spec/default_module_facts.yml` of `root` give. Throws Error for those files.
std::vector<System> model_systems(const Settings& settings, const std::string& root);

/// The one of `systems` for an operating system and one of its releases, as metadata.json writes them; otherwise null.
const System* find_release(const std::vector<System>& systems, std::string_view name, std::string_view release);

struct SupportedSystems {
  std::vector<System> found;
  std::vector<std::string> without_facts;  ///< "Debian 10".
};

/// Those that `operatingsystem_support` of a module's metadata lists.
SupportedSystems supported_systems(const Value& metadata, const std::vector<System>& systems);

}  // namespace bunraku::preview
