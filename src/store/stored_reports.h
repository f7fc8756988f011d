#pragma once

#include <string_view>

#include "store/database.h"

namespace bunraku {

/// As an item of `Store::find_reports`. Undef if there is none.
Value report_with_hash(Database& database, std::string_view hash);

}  // namespace bunraku
