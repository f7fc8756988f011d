#pragma once

#include <string>
#include <string_view>

#include "store/query/answers.h"
#include "store/query/parameters.h"

// The routes event-counts and aggregate-event-counts.
namespace bunraku::pql {

/// A query of events, as one with a row for each subject. `subject` is a value of `summarize_by`.
Query counting_events(Query events, std::string_view subject, const Parameters& parameters);
/// For a row of such a query.
void append_event_counts(std::string& json, const AnswerRow& row, std::string_view subject);
/// How many of its rows have each kind of event.
Value aggregate_event_counts(Database& database, const Query& counting, std::string_view subject);

}  // namespace bunraku::pql
