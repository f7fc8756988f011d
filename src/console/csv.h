#pragma once

#include <string>

#include "value/value.h"

namespace bunraku::console {

/// Appends a record of RFC 4180. A string that a spreadsheet would take for a formula gets a `'` before it, and
/// control characters are spelt out.
void append_csv_row(std::string& out, const Array& cells);

}  // namespace bunraku::console
