#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/resource.h"

namespace bunraku::engine {

/// What modules add to the engine. One object serves one run. An implementation should start Ruby only when a file
/// that would define the thing exists, since native types ask about providers in most runs.
class Extensions {
 public:
  virtual ~Extensions() = default;

  /// Called first, with the run that the other members serve.
  virtual void attach(Run& run) = 0;
  /// A type that is not native, by its name in lower case, or null. Asked once for each name.
  virtual std::unique_ptr<ResourceType> load_type(std::string_view name) = 0;
  /// A module's provider of a native type, or null. It stays the implementation's.
  virtual ModuleProvider* find_provider(std::string_view type, std::string_view name) = 0;
  /// Those of the modules' providers for a native type that may claim to be the default.
  virtual std::vector<ModuleProvider*> default_candidates(std::string_view type) = 0;
  /// Runs the report processor `name` on a report in Puppet's data form. False if there is none.
  virtual bool process_report(std::string_view name, const Value& report) = 0;
};

}  // namespace bunraku::engine
