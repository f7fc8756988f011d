#include <cassert>

#include "store/query/translation.h"
#include "support/error.h"
#include "targets.h"

namespace bunraku::fuzz {
namespace {

/// Empty if the query is accepted.
std::string refusal_of(std::string_view query, Database::Dialect dialect) {
  try {
    const pql::Query tree = pql::parse(query);
    pql::translate(tree, dialect);
    pql::translate_count(tree, dialect);
  } catch (const Error& error) {
    assert(error.name().starts_with("query-"));
    return error.render();
  }
  return "";
}

}  // namespace

bool pql(std::string_view input) {
  const std::string refusal = refusal_of(input, Database::Dialect::Sqlite);
  assert(refusal == refusal_of(input, Database::Dialect::Postgresql));
  return refusal.empty();
}

}  // namespace bunraku::fuzz
