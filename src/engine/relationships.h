#pragma once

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
  bool failed_to_generate = false;
};

/// Lets resources generate others, runs their pre-run checks, and gathers explicit and then automatic relationships.
/// Throws Error if a check fails or a relationship names no resource.
Plan make_plan(Run& run);

/// Puts a generated resource in its maker's container, with its maker's tags. If the catalog has that resource
/// already, it returns that one and changes nothing.
Resource& add_generated(Resource& maker, Resource& made);

/// Logs that `method` of a resource failed.
void log_generation_failure(const Resource& resource, std::string_view method, const Error& error);

}  // namespace bunraku::engine
