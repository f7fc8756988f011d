#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/environment.h"

namespace bunraku {

/// The copies that compiles use: the winners on the module path, then the vendored ones, which need not be on it.
std::vector<Module> synced_modules(const Environment& environment);
/// Those of them that have `entry`, a path within a module. No other module's metadata is read.
std::vector<Module> synced_modules_with(const Environment& environment, std::string_view entry);

/// Where a link may lead when it leaves its own mount: anywhere in the environment's modules, but for their
/// manifests, templates and Hiera data. Nothing is looked at before the first question.
class ServedPaths {
 public:
  /// `environment` must outlive it.
  explicit ServedPaths(const Environment& environment) : environment_(environment) {}

  /// `real_path` has no links.
  bool holds(const std::string& real_path);
  bool was_asked() const { return modules_.has_value(); }

 private:
  std::vector<std::string> private_paths(const std::string& module) const;

  const Environment& environment_;
  std::optional<std::vector<std::string>> modules_;  ///< Their real paths.
};

}  // namespace bunraku
