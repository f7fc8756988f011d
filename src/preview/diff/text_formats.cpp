// An outline for a terminal, and for a pull request.

#include <algorithm>

#include "preview/diff/formats.h"
#include "support/terminal.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kLongestComment = 65'000;

/// For an entry's mark, or the first character of a line of a diff.
Color color_of_mark(char mark) {
  switch (mark) {
    case '+': return Color::Green;
    case '-':
    case '!': return Color::Red;
    case '~': return Color::Yellow;
    case '?': return Color::Magenta;
    case '@': return Color::Cyan;
    default: return Color::None;
  }
}

/// More backticks than any run of them in `text`, so that nothing in it can end its code span or block.
std::string fence_for(std::string_view text, size_t least) {
  size_t longest = 0;
  size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return std::string(std::max(least, longest + 1), '`');
}

std::string code_span(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", text);
}

/// All that came from a site is in a code block, where nothing is markup.
std::string entry_as_markdown(const Outline::Entry& entry) {
  std::string body = fmt::format("{} {}{}\n  on {}\n", entry.mark, entry.heading,
                                 entry.location.empty() ? "" : "  " + entry.location, entry.node_summary);
  for (const Outline::Line& line : entry.lines) body += fmt::format("{}{}\n", line.is_of_diff ? "" : "  ", line.text);
  return fmt::format("{0}diff\n{1}{0}\n\n", fence_for(body, 3), body);
}

}  // namespace

std::string outline_as_text(const Outline& outline) {
  std::string out = outline.title + (outline.sections.empty() ? "\n" : "");
  const NodeSet* last_nodes = nullptr;
  for (const Outline::Section& section : outline.sections) {
    out += fmt::format("\n{}\n", paint(section.title, Color::Bold));
    for (const Outline::Entry& entry : section.entries) {
      out += "  " + paint(fmt::format("{} {}", entry.mark, entry.heading), color_of_mark(entry.mark));
      if (!entry.location.empty()) out += "  " + paint(entry.location, Color::Faint);
      const bool same_nodes = last_nodes != nullptr && *last_nodes == entry.nodes && entry.nodes.size() > 1;
      out += same_nodes ? fmt::format("  (the same {} nodes)\n", entry.nodes.size())
                        : fmt::format("\n      on {}\n", entry.node_summary);
      last_nodes = &entry.nodes;
      for (const auto& [text, is_of_diff] : entry.lines)
        out += fmt::format("      {}\n", is_of_diff ? "  " + paint(text, color_of_mark(text.front())) : text);
    }
  }
  return fmt::format("{}{}{}\n", out, outline.sections.empty() ? "" : "\n", outline.summary);
}

std::string outline_as_markdown(const Outline& outline) {
  std::string out = fmt::format("## Catalog preview\n\n{}\n\n**{}**\n\n", code_span(outline.title), outline.summary);
  size_t left_out = 0;
  for (const Outline::Section& section : outline.sections) {
    std::string heading = fmt::format("### {}\n\n", section.title);
    for (const Outline::Entry& entry : section.entries) {
      const std::string block = entry_as_markdown(entry);
      if (out.size() + heading.size() + block.size() > kLongestComment) {
        ++left_out;
      } else {
        out += std::exchange(heading, "") + block;
      }
    }
  }
  if (left_out > 0)
    out += fmt::format("**Too long for a comment, and left out: {}.** `--html` has them all.\n\n",
                       counted(left_out, "change"));
  out.pop_back();
  return out;
}

}  // namespace bunraku::preview
