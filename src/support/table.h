#pragma once

#include <string>
#include <vector>

#include "support/text.h"

namespace bunraku {

using TableRows = std::vector<std::vector<std::string>>;

/// Appends a cell of a column that is `width` characters wide, and the gap before the next column.
inline void append_cell(std::string& line, std::string_view cell, size_t width) {
  line.append(cell).append(width - std::min(width, utf8::count(cell)) + 2, ' ');
}

/// A line for each row. Every cell but a row's last is padded to the widest of its column.
inline std::vector<std::string> table_lines(const TableRows& rows) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], utf8::count(row[i]));
  }
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i + 1 < row.size(); ++i) append_cell(line, row[i], widths[i]);
    if (!row.empty()) line += row.back();
  }
  return lines;
}

}  // namespace bunraku
