#include "catalog/node_store.h"
#include "compiler/call.h"
#include "compiler/compiler.h"
#include "compiler/withholding.h"
#include "support/error.h"
#include "value/json.h"

namespace bunraku {
namespace {

/// An array is an AST query.
Value query_other_nodes(Call& call) {
  NodeStore* store = call.compiler().node().store;
  if (store == nullptr) throw Error("store-absent", "this compile has no store for puppetdb_query to ask");
  Value rows = store->query(call.arg(0).is_string() ? std::string(call.string(0)) : to_json(call.arg(0)));
  std::optional<Location>& withheld = call.compiler().withheld_answer;
  if (!withheld && holds_withheld_text(rows)) withheld = call.location;
  return rows;
}

constexpr Builtin kQueryBuiltins[] = {
    {"puppetdb_query", "Variant[String[1], Array[Data, 1]] $query", query_other_nodes,
     "The rows for a PQL or AST query about the nodes in the store."},
};

}  // namespace

std::span<const Builtin> query_builtins() { return kQueryBuiltins; }

}  // namespace bunraku
