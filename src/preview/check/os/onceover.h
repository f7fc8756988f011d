#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/loader.h"
#include "preview/check/findings.h"
#include "preview/check/os/systems.h"
#include "support/regex.h"
#include "value/config_value.h"

namespace bunraku::preview {

/// Pairs of a system's name and a class's.
using TestMatrix = std::set<std::pair<std::string, std::string>>;

/// A control repository's onceover.yaml. Each member throws Error, at its line, for what is wrong or unknown.
class Onceover {
 public:
  /// The names of the environment's classes that match a regular expression.
  using FindClasses = FunctionRef<std::vector<std::string>(const Regex&)>;

  /// Relative paths in the file start from `root`.
  Onceover(const std::string& path, std::string root);

  /// Its Hiera configuration, and its choice of strict variables.
  void configure(Settings& settings) const;
  /// The manifest that it names, the pre-conditions and the mocked functions. `root` stands for the checkout.
  MainManifest main_manifest(const std::string& root) const;
  /// The top-scope variables of one compile, on which that manifest depends.
  Hash variables(const std::string& system, const std::string& class_name) const;

  /// What `test_matrix` has compiled. What it asks for besides is added to `findings`.
  TestMatrix matrix(FindClasses find_classes, Findings& findings) const;
  /// One of its nodes: from a file of facts, or else one of `models`.
  System node(const std::string& name, const std::vector<System>& models) const;

 private:
  std::string spec_directory() const;
  std::vector<std::string> facts_files() const;

  std::string root_;
  ConfigValue top_;
  Hash mocks_;  ///< What each function returns.
};

}  // namespace bunraku::preview
