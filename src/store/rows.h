#pragma once

#include <span>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "store/database.h"
#include "support/clock.h"

// What the files that read and write our tables share.
namespace bunraku {

/// The version of the tables that this release reads and writes.
constexpr int kSchemaVersion = 3;

/// 0 if there are no tables. Throws Error "store-too-old" or "store-too-new" for a version that cannot be read.
int stored_version(Database& database);
/// Makes the tables unless they exist, or upgrades them, in one transaction. Any number of processes may try at once.
void create_tables(Database& database);

/// What a mark in our SQL, such as `{json}`, stands for in each database.
struct DialectForm {
  std::string_view mark;
  std::string_view sqlite;
  std::string_view postgresql = sqlite;
};
/// `sql` with those marks replaced, in their order.
std::string with_forms(std::span<const DialectForm> forms, bool for_sqlite, std::string sql);
/// The same for the marks of schema.cpp.
std::string in_dialect(const Database& database, std::string sql);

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

/// "$3, $4" for 3 and 2.
std::string placeholders(size_t first, size_t count);
/// What follows IN to mean the items of the JSON array in `$1`, however many they are.
std::string_view json_strings(const Database& database);
std::string_view json_integers(const Database& database);

/// Inside `write`: lists them in `environments` and `producers`, unless they are empty.
void note_names(Database& database, std::string_view environment, std::string_view producer);

/// PuppetDB's names for the kinds of edges, of which `catalogs.all_edges` has the positions.
constexpr std::string_view kRelationships[] = {"contains", "before", "required-by", "notifies", "subscription-of"};

/// The edges in a parsed `catalogs.layout`.
std::vector<ContainmentEdge> containment_in_layout(const Value& layout);

/// Values for columns.
Value json_column(const Value& data);
Value time_column(EpochMillis time);
/// And back: NULL gives undef and 0.
Value column_json(const Value& column);
EpochMillis column_time(const Value& column);
/// The items of an array that was read from a column.
std::vector<std::string> listed_strings(const Value& list);

/// Whether something made at `time` is older than what was stored as made at `stored`. A `stored` in the future comes
/// from a clock that was ahead, and does not hold back what is recent.
bool is_outdated(EpochMillis time, EpochMillis stored);

}  // namespace bunraku
