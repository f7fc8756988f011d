#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bunraku {

/// Milliseconds since 1970.
using StoreTime = int64_t;

StoreTime store_time_now();
/// As the store and PuppetDB write it: "2024-01-31T08:00:00.000Z".
std::string format_store_time(StoreTime time);
/// Reads ISO 8601 with any fraction and zone, or a date alone. Without a zone it is UTC.
std::optional<StoreTime> parse_store_time(std::string_view text);
/// When a regular file was last written. For anything else, such as a pipe, the present.
StoreTime file_store_time(const std::string& path);

/// Whether something made at `time` is older than what was stored as made at `stored`. A `stored` in the future comes
/// from a clock that was ahead, and does not hold back what is recent.
bool is_outdated(StoreTime time, StoreTime stored);

}  // namespace bunraku
