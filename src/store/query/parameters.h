#pragma once

#include <string>
#include <string_view>

#include "store/query/routes.h"
#include "store/query/syntax.h"

namespace bunraku::pql {

/// The parameters of a request for a route of queries, from its URL and its body. Anything wrong with one throws an
/// Error whose name starts with "query-".
class Parameters {
 public:
  /// `own` lists, with spaces between, the names that this route takes besides those that all take.
  Parameters(const QueryRequest& request, std::string_view own);

  bool has(std::string_view name) const { return !given_.get(name).is_undef(); }
  /// A String as it is, and anything else as JSON. Empty if it is absent.
  std::string text(std::string_view name) const;
  std::string required_text(std::string_view name) const;
  bool is_on(std::string_view name) const;
  /// The shorter of `timeout` and `most`, in seconds. 0 is no limit.
  double time_limit(double most) const;
  /// Applies paging and `distinct_resources`.
  void apply_to(Query& query) const;

 private:
  std::optional<int64_t> count(std::string_view name, int64_t least) const;
  std::vector<Ordering> order() const;
  std::optional<TimeWindow> distinct_window() const;

  Hash given_;
};

/// `what` names the text in the error.
Value json_in_request(std::string_view text, std::string_view what);

}  // namespace bunraku::pql
