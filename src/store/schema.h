#pragma once

#include <string_view>

#include "store/database.h"

namespace bunraku {

/// The version of the tables that this release writes.
constexpr int kSchemaVersion = 2;

/// 0 for a database without our tables. Throws Error for a version later than ours.
int schema_version(Database& database);

/// Makes or alters the tables, in one transaction. Any number of processes may try at once.
void upgrade_schema(Database& database, int version = kSchemaVersion);

/// Copies every row, as of one moment and in one transaction. Both have the same version. Throws Error if `to` holds
/// anything already. `progress` is told each table's name and its rows so far.
void copy_tables(Database& from, Database& to, FunctionRef<void(std::string_view, int64_t)> progress);

}  // namespace bunraku
