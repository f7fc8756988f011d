#pragma once

#include "store/database.h"

namespace bunraku {

/// The version of the tables that this release reads and writes.
constexpr int kSchemaVersion = 2;

/// Throws Error "store-too-old" or "store-too-new" if the tables have another version.
bool has_tables(Database& database);

/// Makes the tables unless they exist, in one transaction. Any number of processes may try at once.
void create_tables(Database& database);

}  // namespace bunraku
