#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "engine/resource.h"

namespace bunraku::engine {

/// The attributes and automatic relationships that modules have added to a native type.
class TypeAdditions {
 public:
  virtual ~TypeAdditions() = default;

  /// Throws Error if the resource has a bad value for one of them.
  virtual void check(Resource& resource) = 0;
  virtual void add_relationships(Resource& resource, std::vector<Relationship>& relationships) = 0;
  virtual void add_properties(Resource& resource, CurrentState& state) = 0;
};

/// What modules add to the engine. One object serves one run. An implementation should start Ruby only when a file
/// that would define the thing exists, since native types ask about providers in most runs.
class Extensions {
 public:
  virtual ~Extensions() = default;

  /// Called first, with the run that the other members serve.
  virtual void attach(Run& run) = 0;
  /// A type that is not native, by its name in lower case, or null. Asked once for each name.
  virtual std::unique_ptr<ResourceType> load_type(std::string_view name) = 0;
  /// A module's provider of a native type, or null. It stays the implementation's. Without `search` it must be in the
  /// file of its own name.
  virtual ModuleProvider* find_provider(std::string_view type, std::string_view name, bool search) = 0;
  /// Those of the modules' providers for a native type that may claim to be the default.
  virtual std::vector<ModuleProvider*> default_candidates(std::string_view type) = 0;
  /// Whether a module gives a type an attribute that its schema lacks. It may load the type's providers to find out.
  virtual bool adds_attribute(Symbol type, Symbol name) = 0;
  /// For a native type; null unless a file that is loaded has added something. Asked for every resource.
  virtual TypeAdditions* additions_to(Symbol type) = 0;
  /// Runs the report processor `name` on a report in Puppet's data form. False if there is none.
  virtual bool process_report(std::string_view name, const Value& report) = 0;
};

}  // namespace bunraku::engine
