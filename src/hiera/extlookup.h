#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hiera/search.h"

namespace bunraku {
class KeyPlaces;
}

namespace bunraku::hiera {

/// Reads a registered CSV source as a Hash. The first row for a key counts: one more cell gives a string, several an
/// array, and none no entry. `places` may be null.
Value parse_extlookup_csv(uint32_t source, KeyPlaces* places);

/// Searches the CSV files that `$extlookup_datadir` and `$extlookup_precedence` name, after `first_file` unless that is
/// empty.
std::optional<Value> find_in_extlookup(std::string_view key, std::string_view first_file, const Search& search);

}  // namespace bunraku::hiera
