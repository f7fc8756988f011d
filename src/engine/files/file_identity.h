#pragma once

#include "engine/files/path_handle.h"

// What decides whether a new file can take the place of an old one without anything else changing.
namespace bunraku::engine {

/// Whether it has other names: hard links, or a bind mount of it or on it, in any mount namespace that we can see.
bool has_other_names(const PathHandle& handle, const FileStatus& status);
/// Whether a process, this one included, has locked the file or has it open for writing. `fd` must be read-only.
bool is_in_use(int fd);
/// Gives `to` the owner and mode in `wanted`. False if the system refuses.
bool give_owner_and_mode(int to, const FileStatus& wanted);
/// The same, and exactly the extended attributes of `from`, which include access lists and security labels.
bool copy_identity(int from, int to, const FileStatus& wanted);

}  // namespace bunraku::engine
