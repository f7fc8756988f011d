#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.h"
#include "store/query/entities.h"
#include "store/query/syntax.h"

namespace bunraku::pql {

constexpr int64_t kMostRows = 1'000'000;

struct Output {
  Value key;  ///< In each row of the answer.
  FieldType type;
};

struct Statement {
  std::string sql;  ///< It gives at most one row more than kMostRows.
  Array parameters;
  std::vector<Output> outputs;  ///< One for each column.
};

/// Throws Error, with a name that starts with "query-", for anything wrong with the query.
Statement translate(const Query& query, Database::Dialect dialect);

}  // namespace bunraku::pql
