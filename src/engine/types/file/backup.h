#pragma once

#include "engine/types/file/file_spec.h"

namespace bunraku::engine {

/// Throws Error if `backup` names a filebucket that the catalog lacks.
void check_backup(const Resource& file, const FileSpec& spec);

/// What the filebucket that `backup` names holds under `digest`. Throws Error if it names none.
void read_backup(const Resource& file, const FileSpec& spec, std::string_view digest, ByteSink sink);

/// Keeps what is at `handle` as `backup` asks, before it is replaced or removed. Throws Error if that fails.
void back_up(const Resource& file, const FileSpec& spec, const PathHandle& handle);

}  // namespace bunraku::engine
