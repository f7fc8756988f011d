#pragma once

#include "engine/run.h"

// Single resources, outside any node's catalog. A result is a Hash by title of what the machine has now: `ensure`
// first, then by name the other properties, the provider, and the `parameters` that are asked for.
namespace bunraku {

Hash read_state(engine::Resource& resource, const std::vector<std::string>& parameters);
/// Of every instance of the type, sorted by title.
Hash read_states(engine::ResourceType& type, const std::vector<std::string>& parameters);

/// Applies one resource, leaving no report and no state behind. False if it failed.
bool change_resource(engine::Run& run, CatalogResource declaration);
/// After that: only `ensure` and the properties that were declared.
Hash read_changed_state(engine::Resource& resource, const engine::ResourceType& type,
                        const std::vector<std::string>& parameters);

}  // namespace bunraku
