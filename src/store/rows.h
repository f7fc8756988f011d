#pragma once

#include <string>
#include <string_view>

#include "store/database.h"

// What the files that read and write our tables share.
namespace bunraku {

/// Numbers for `Database::lock`.
constexpr int64_t kSchemaLock = 1;
/// Shared by those who link catalogs to resources, and held alone by a sweep while it drops unlinked ones.
constexpr int64_t kResourcesLock = 2;
constexpr int64_t kSharedValuesLock = 3;

/// For a statement in which the table `nodes` is called `n`.
constexpr std::string_view kActiveNode = "n.deactivated IS NULL AND n.expired IS NULL";

inline bool is_sqlite(const Database& database) { return database.dialect() == Database::Dialect::Sqlite; }

/// The first column of a statement that gives one row.
int64_t single_integer(Database& database, std::string_view sql, const Array& parameters = {});

/// NULL for the empty text, and the reverse.
Value text_or_null_column(std::string_view text);
std::string column_text(const Value& column);
/// A column that holds JSON; undef for NULL.
Value column_json(const Value& column);

}  // namespace bunraku
