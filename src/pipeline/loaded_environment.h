#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "compiler/compiler.h"
#include "environment/environment.h"

namespace bunraku {

/// One environment's code, wired to Ruby and kept between compiles, for any number of nodes in turn. A file is read
/// once, so an edit needs a new one; and since Ruby cannot unload a module's code, that means a new process.
class LoadedEnvironment {
 public:
  struct Options {
    MainManifest main;
    /// A file or directory that becomes the environment's main manifest.
    std::string manifest;
    /// As for Environment: empty for the latest.
    std::string version;
    /// Whether it is an `Environment::Remote`.
    bool remote = false;
    bool under_test = false;
  };

  /// `settings` must outlive it. Throws Error if there is no such environment, or if Ruby has already run for another.
  /// It does not start Ruby.
  LoadedEnvironment(const Settings& settings, std::string_view environment, const Options& options);
  LoadedEnvironment(const Settings& settings, std::string_view environment)
      : LoadedEnvironment(settings, environment, {}) {}
  ~LoadedEnvironment();

  Environment& environment() { return environment_; }
  Loader& loader() { return *loader_; }

  /// As `Loader::set_main`; and each warning that is given only once, by us or by Ruby, may be given again.
  void set_main(MainManifest main);
  /// The same for `Loader::forget_names`.
  void forget_compiles();

 private:
  Environment environment_;
  std::unique_ptr<RubyHost> ruby_;
  std::unique_ptr<Loader> loader_;
};

}  // namespace bunraku
