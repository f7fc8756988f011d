#pragma once

#include <string>
#include <vector>

#include "facts/facts.h"

namespace bunraku::facts {

/// A Hash from each query to its answer, sorted throughout. No queries means every fact.
Value answer_queries(Facts& facts, const std::vector<std::string>& queries);

/// One value as `facter` prints it by default: a string bare, anything else much like JSON with `=>`.
std::string facter_value_text(const Value& value);
/// A line or block of `name => value` for each entry of a Hash.
std::string facter_listing_text(const Value& answers);

}  // namespace bunraku::facts
