#include "console/csv.h"

#include <fmt/core.h>

#include "console/wording.h"
#include "support/printable.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

std::string csv_cell(const Value& value) {
  if (!value.is_string() && !value.is_container()) return value_words(value);
  const std::string text = printable_lines(value_words(value), "");
  const std::string_view start = trim(text);
  const auto is_start = [&](std::string_view sign) { return start.starts_with(sign); };
  // Some spreadsheets take the full-width forms too.
  constexpr std::string_view kFormulaSigns[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  // Always in quotes, since some locales split at semicolons.
  return fmt::format("\"{}{}\"", std::ranges::any_of(kFormulaSigns, is_start) ? "'" : "",
                     replace_all(text, "\"", "\"\""));
}

}  // namespace

void append_csv_row(std::string& out, const Array& cells) {
  for (const Value& cell : cells) out.append(&cell == cells.data() ? "" : ",").append(csv_cell(cell));
  out += "\r\n";
}

}  // namespace bunraku::console
