#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/database.h"
#include "store/query/entities.h"
#include "store/query/syntax.h"

namespace bunraku::pql {

struct Output {
  Value key;  ///< In each row of the answer.
  FieldType type;
  bool added_up = false;
};

struct Statement {
  std::string sql;
  Array parameters;
  std::vector<Output> outputs;  ///< One for each column.
};

/// It gives at most `most_rows`. Throws Error, with a name that starts with "query-", for anything wrong with the
/// query.
Statement translate(const Query& query, Database::Dialect dialect, int64_t most_rows = INT64_MAX);
/// It gives the number of rows that `query` has without its paging.
Statement translate_count(Query query, Database::Dialect dialect);

}  // namespace bunraku::pql
