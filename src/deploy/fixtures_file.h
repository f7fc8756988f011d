#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "deploy/puppetfile.h"

namespace bunraku {

/// Where fixtures go, from the top of a module or control repository.
constexpr std::string_view kFixtureModules = "spec/fixtures/modules";

/// One module that specs need. A local one is a symbolic link.
struct Fixture {
  DeclaredModule module;  ///< Its directory is absolute.
  std::string link;       ///< What the link holds.
  std::string subdir;     ///< The module's place in its git repository; empty for the top.
  std::string forge;      ///< Empty for the usual one.
  /// Why we cannot provide it, which matters only if nobody else has.
  std::optional<Error> unsupported;

  std::string path() const { return module.path_from("/"); }
};

/// The file that FIXTURES_YML names, or else .fixtures.yml or .fixtures.yaml in `root`; empty if there is none.
std::string find_fixtures_file(const std::string& root);
/// The entries for this version of Puppet, links first. Throws Error, with the line, for a mistake.
std::vector<Fixture> read_fixtures_file(const std::string& path, const std::string& root,
                                        std::string_view puppet_version);

}  // namespace bunraku
