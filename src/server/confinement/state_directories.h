#pragma once

#include "server/configuration.h"

namespace bunraku::server {

/// Makes the directories that workers write in. Root also gives the workers' account `vardir`, the SQLite store, the
/// filebucket and the report files, which an earlier server or a command may have made as root; and it makes the
/// missing directories of a server that is to become `user`. Throws Error.
void prepare_state_directories(const Configuration& configuration);

}  // namespace bunraku::server
