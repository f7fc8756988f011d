#pragma once

#include "engine/files/bucket.h"
#include "engine/types/file/file_spec.h"

namespace bunraku::engine {

/// Throws Error if `backup` names a filebucket that the catalog lacks.
void check_backup(const Resource& file, const FileSpec& spec);

/// The filebucket that `backup` names. Throws Error if it names none, or one on a server.
Bucket bucket_of(const Resource& file, const FileSpec& spec);

/// Keeps what is at `place` as `backup` asks, before it is replaced or removed. Throws Error if that fails.
void back_up(const Resource& file, const FileSpec& spec, const Place& place);

}  // namespace bunraku::engine
