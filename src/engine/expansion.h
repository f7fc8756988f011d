#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/run.h"
#include "support/error.h"

namespace bunraku::engine {

/// A run's resources with those that they generate before the run, and all their relationships.
struct ExpandedCatalog {
  /// The whole catalog in manifest order, with what `generate` made beside its maker.
  std::vector<Resource*> resources;
  RelationshipList relationships;
  /// The resources whose automatic relationships depend on late values, and are completed at their turn.
  std::set<const Resource*> partly_related;
  /// From each resource to those that its `generate` made.
  std::multimap<const Resource*, Resource*> generated;
  /// Why `generate` failed, by resource.
  std::map<const Resource*, std::string> generation_failures;
  /// A module's resource that could not generate. Then the catalog may lack anything, and nothing may be purged.
  const Resource* left_incomplete_by = nullptr;
};

/// Lets resources generate others, runs their pre-run checks, and gathers explicit and then automatic relationships.
/// Throws Error if a check fails or a relationship names no resource.
ExpandedCatalog expand_catalog(Run& run);
/// Only gathers the relationships.
ExpandedCatalog relate_catalog(Run& run);

/// Puts a generated resource in its maker's container, with its maker's tags. If the catalog has that resource
/// already, it returns that one and changes nothing.
Resource& add_generated(Resource& maker, Resource& made);

/// Logs that `method` of a resource failed, and returns the message.
std::string log_generation_failure(const Resource& resource, std::string_view method, const Error& error);

}  // namespace bunraku::engine
