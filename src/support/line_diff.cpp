#include "support/line_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

namespace bunraku {
namespace {

using DiffLines = std::span<const std::string_view>;

constexpr size_t kDiffContext = 3;
constexpr int kMostDiffEdits = 1000;

/// For each number of edits, how far along `before` each diagonal reaches, from diagonal `-edits` upwards.
using DiffReaches = std::vector<std::vector<int>>;

int reach_of(const DiffReaches& reaches, int edits, int diagonal) { return reaches[edits][(diagonal + edits) / 2]; }

bool arrives_by_insertion(const DiffReaches& reaches, int edits, int diagonal) {
  return diagonal == -edits ||
         (diagonal != edits && reach_of(reaches, edits - 1, diagonal - 1) < reach_of(reaches, edits - 1, diagonal + 1));
}

/// Where a diagonal stands after its last edit, before the equal lines that follow.
int start_of_diagonal(const DiffReaches& reaches, int edits, int diagonal) {
  if (edits == 0) return 0;
  return arrives_by_insertion(reaches, edits, diagonal) ? reach_of(reaches, edits - 1, diagonal + 1)
                                                        : reach_of(reaches, edits - 1, diagonal - 1) + 1;
}

std::string trace_edits(const DiffReaches& reaches, int diagonal) {
  std::string script;
  for (int edits = static_cast<int>(reaches.size()) - 1; edits >= 0; --edits) {
    script.append(reach_of(reaches, edits, diagonal) - start_of_diagonal(reaches, edits, diagonal), ' ');
    if (edits == 0) break;
    const bool inserted = arrives_by_insertion(reaches, edits, diagonal);
    script += inserted ? '+' : '-';
    diagonal += inserted ? 1 : -1;
  }
  return {script.rbegin(), script.rend()};
}

/// Myers's algorithm. The answer has a ' ', '-' or '+' for each line.
std::optional<std::string> shortest_edits(DiffLines before, DiffLines after) {
  const int width = static_cast<int>(before.size());
  const int height = static_cast<int>(after.size());
  if (width == 0 || height == 0) return std::nullopt;
  DiffReaches reaches;
  for (int edits = 0; edits <= kMostDiffEdits; ++edits) {
    reaches.emplace_back();
    for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
      int x = start_of_diagonal(reaches, edits, diagonal);
      while (x < width && x - diagonal < height && before[x] == after[x - diagonal]) ++x;
      reaches.back().push_back(x);
      if (x == width && x - diagonal == height) return trace_edits(reaches, diagonal);
    }
  }
  return std::nullopt;
}

std::string edit_script(DiffLines before, DiffLines after) {
  const size_t head = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin();
  before = before.subspan(head);
  after = after.subspan(head);
  const size_t tail =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  before = before.first(before.size() - tail);
  after = after.first(after.size() - tail);
  std::optional<std::string> middle = shortest_edits(before, after);
  if (!middle) middle = std::string(before.size(), '-').append(after.size(), '+');
  return std::string(head, ' ').append(*middle).append(tail, ' ');
}

/// Just past the last change of the hunk whose first change is at `first`.
size_t end_of_hunk(std::string_view script, size_t first) {
  for (;;) {
    const size_t end = std::min(script.find(' ', first), script.size());
    first = script.find_first_not_of(' ', end);
    if (first == std::string_view::npos || first - end > 2 * kDiffContext) return end;
  }
}

std::string hunk_range(size_t start, size_t count) {
  return count == 1 ? std::to_string(start + 1) : fmt::format("{},{}", count == 0 ? start : start + 1, count);
}

}  // namespace

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string unified_diff(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = lines_with_ends(before);
  const std::vector<std::string_view> new_lines = lines_with_ends(after);
  const std::string script = edit_script(old_lines, new_lines);
  std::string out;
  size_t done = 0;
  size_t old_line = 0;
  size_t new_line = 0;
  for (size_t first = 0; (first = script.find_first_not_of(' ', done)) != std::string::npos;) {
    const size_t start = first - std::min(first - done, kDiffContext);
    old_line += start - done;
    new_line += start - done;
    done = std::min(end_of_hunk(script, first) + kDiffContext, script.size());
    const std::string_view hunk = std::string_view(script).substr(start, done - start);
    out += fmt::format("@@ -{} +{} @@\n", hunk_range(old_line, hunk.size() - std::ranges::count(hunk, '+')),
                       hunk_range(new_line, hunk.size() - std::ranges::count(hunk, '-')));
    for (const char mark : hunk) {
      const std::string_view line = mark == '+' ? new_lines[new_line] : old_lines[old_line];
      out.append(1, mark).append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
      if (mark != '+') ++old_line;
      if (mark != '-') ++new_line;
    }
  }
  return out;
}

}  // namespace bunraku
