#pragma once

#include <span>
#include <string_view>

#include "catalog/attribute.h"

namespace bunraku {

class Autorequirer;
struct CatalogResource;

/// All that is known of one of Puppet's core types without a machine. The compiler, the engine, `describe`, `check`
/// and Ruby read it. The implementation and the providers are listed in engine/types/*.inc.
struct CoreType {
  std::string_view name;  ///< In lower case.
  std::string_view doc;   ///< Empty for an internal type, which manifests do not use.
  std::span<const Attribute> attributes;
  Words features;           ///< What a provider can have, besides the features that attributes need.
  Words foreign_providers;  ///< Puppet's providers that we do not implement. A resource that names one fails alone.
  bool isomorphic = true;   ///< See `TypeSchema::isomorphic`.
  bool refreshable = false;
  bool container = false;  ///< Whether its resources only hold others.
  void (*autorequire)(const CatalogResource&, Autorequirer&) = nullptr;

  /// Null for a metaparameter, or an attribute that the type lacks.
  const Attribute* find(std::string_view attribute) const;
};

std::span<const CoreType> core_types();
/// By its name in lower case, or null.
const CoreType* find_core_type(std::string_view name);

std::span<const Attribute> metaparameter_table();
const Attribute* find_metaparameter(std::string_view name);

}  // namespace bunraku
