#pragma once

#include <string_view>

#include "value/value.h"

namespace bunraku {

class Database;

// PQL means what PostgreSQL's type jsonb does, so SQLite is given the same operations on JSON text.
namespace pql {

/// Reads a JSON column. Keys come in jsonb's order, the shorter first, as they do from PuppetDB.
Value read_jsonb(std::string_view text);

/// The functions that SqlWriter uses for SQLite. Each gives NULL if its first argument is NULL.
void define_jsonb_functions(Database& database);

}  // namespace pql
}  // namespace bunraku
