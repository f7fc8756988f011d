#pragma once

#include <memory>

#include "engine/types/file/managed_file.h"

namespace bunraku::engine {

/// The properties that a file manages or audits. They keep `file` alive.
CurrentState read_file_properties(const std::shared_ptr<ManagedFile>& file);

}  // namespace bunraku::engine
