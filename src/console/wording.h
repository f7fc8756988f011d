#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/clock.h"
#include "value/value.h"

namespace bunraku::console {

/// "10,000".
std::string with_commas(int64_t count);
/// "1 node", "10,000 nodes".
std::string how_many(int64_t count, std::string_view noun);
/// "12%". Never "0%" or "100%" unless that is exact.
std::string percentage(int64_t part, int64_t whole);
/// "40 ms", "1.5s" or "2m05s".
std::string duration_words(double seconds);
/// "2026-01-31 08:05:00 UTC".
std::string utc_words(EpochMillis time);
/// `text`, cut with an ellipsis after `most` characters.
std::string clipped(std::string_view text, size_t most);
/// A string as it is, undef as nothing, and anything else as JSON.
std::string value_words(const Value& value);

/// Whether `text` has each word of `search`, in any case.
bool has_words(std::string_view text, std::string_view search);

}  // namespace bunraku::console
