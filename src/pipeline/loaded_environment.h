#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "classify/classification.h"
#include "compiler/compiler.h"
#include "environment/environment.h"

namespace bunraku {

/// One environment's code, wired to Ruby and kept between compiles, for any number of nodes in turn. A file is read
/// once, so an edit needs a new one; and since Ruby cannot unload a module's code, that means a new process.
class LoadedEnvironment {
 public:
  struct Options {
    /// A file or directory in place of the environment's main manifest.
    std::string manifest;
    /// Code in its place; empty code stands for no manifest at all.
    std::optional<std::string> code;
    /// As for Environment: empty for the latest.
    std::string version;
  };

  /// `settings` must outlive it. Throws Error if there is no such environment. It does not start Ruby.
  LoadedEnvironment(const Settings& settings, std::string_view environment, const Options& options);
  LoadedEnvironment(const Settings& settings, std::string_view environment)
      : LoadedEnvironment(settings, environment, {}) {}
  ~LoadedEnvironment();

  Environment& environment() { return environment_; }
  Loader& loader() { return *loader_; }

  /// Throws Error, after which it can still compile other nodes.
  Catalog compile(NodeData node);

 private:
  Environment environment_;
  std::unique_ptr<RubyHost> ruby_;
  std::unique_ptr<Loader> loader_;
};

/// A node with a classifier's classes and variables, as a machine other than itself compiles it: `$server_facts` has
/// `serverversion`. A server adds the rest of those, and `trusted`. `facts` must outlive the compile.
NodeData classified_node(const Settings& settings, std::string name, Facts& facts,
                         const Classification& classification);

}  // namespace bunraku
