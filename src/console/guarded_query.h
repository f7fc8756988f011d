#pragma once

#include <string_view>

#include "store/query/syntax.h"
#include "store/store.h"

namespace bunraku::console {

/// A user's query, kept from showing what secrets.h hides, and from testing, sorting or grouping by it.
class GuardedQuery {
 public:
  /// `text` must outlive it. Throws Error, with a name that starts with "query-".
  explicit GuardedQuery(std::string_view text);

  /// Whether its rows have text from catalogs or reports, so that each node in the answer costs a read of its catalog.
  bool reads_catalogs() const { return reads_catalogs_; }
  /// A sentence about the rows that it never matches, or nothing.
  std::string_view omission() const { return omission_; }

  /// At most `count` rows of its answer, each a Hash, after the first `skipped`.
  Array rows(Store& store, int64_t skipped, int64_t count) const;

 private:
  void guard(pql::Query& query, bool is_outermost);
  void guard(pql::Condition& condition, std::string_view entity);
  void check_use(const pql::Field& field, std::string_view entity) const;

  std::string_view text_;
  pql::Query query_;
  bool reads_catalogs_ = false;
  bool adds_certname_ = false;
  std::string_view omission_;
};

}  // namespace bunraku::console
