#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"

// `to_string()`, which is PostgreSQL's `to_char`, for SQLite. Each throws Error "query-unsupported" for a format that
// it does not know, and a query is checked so for PostgreSQL too.
namespace bunraku::pql {

/// In UTC.
std::string formatted_time(EpochMillis time, std::string_view format);
std::string formatted_number(long double number, std::string_view format);

}  // namespace bunraku::pql
