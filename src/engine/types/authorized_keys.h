#pragma once

#include <vector>

#include "engine/resource.h"

namespace bunraku::engine {

/// Throws Error if a user's `purge_ssh_keys` is not valid.
void check_key_purging(const Resource& user);

/// An absent `ssh_authorized_key` for each key in the files of a user's `purge_ssh_keys` that the catalog lacks.
std::vector<Resource*> unmanaged_keys(Resource& user);

}  // namespace bunraku::engine
