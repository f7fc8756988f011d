#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/run.h"
#include "support/error.h"

namespace bunraku::engine {

using Relationship = Run::AddedEdge;

/// What must come before what, with classes and defined resources still standing for their contents.
struct Plan {
  /// The whole catalog in manifest order, with what `generate` made beside its maker.
  std::vector<Resource*> resources;
  std::vector<Relationship> relationships;
  /// The source and target of each relationship.
  std::set<std::pair<const Resource*, const Resource*>> related;
  /// Those whose automatic relationships depend on late values, and are completed at their turn.
  std::set<const Resource*> partly_related;
  /// From each resource to those that its `generate` made.
  std::multimap<const Resource*, Resource*> generated;
  /// Why `generate` failed, by resource.
  std::map<const Resource*, std::string> generation_failures;
  /// A module's resource that could not generate. Then the catalog may lack anything, and nothing may be purged.
  const Resource* left_incomplete_by = nullptr;

  /// What the manifest says about two resources, in either direction, overrules what would be implied.
  bool relates(const Relationship& ends) const {
    return related.contains({ends.source, ends.target}) || related.contains({ends.target, ends.source});
  }
};

/// Lets resources generate others, runs their pre-run checks, and gathers explicit and then automatic relationships.
/// Throws Error if a check fails or a relationship names no resource.
Plan make_plan(Run& run);

/// Those that a resource's type implies, whether or not the manifest overrules them.
std::vector<Relationship> automatic_relationships(Resource& resource);

/// Puts a generated resource in its maker's container, with its maker's tags. If the catalog has that resource
/// already, it returns that one and changes nothing.
Resource& add_generated(Resource& maker, Resource& made);

/// Logs that `method` of a resource failed, and returns the message.
std::string log_generation_failure(const Resource& resource, std::string_view method, const Error& error);

}  // namespace bunraku::engine
