// An outline for a terminal.

#include <algorithm>

#include "preview/diff/formats.h"
#include "support/terminal.h"

namespace bunraku::preview {
namespace {

/// After more lines than these the summary has left the screen, so the count of nodes is repeated at the end.
constexpr std::ptrdiff_t kLinesOnScreen = 40;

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

class TextWriter {
 public:
  std::string write(const Outline& outline) {
    out_ = outline.title + "\n";
    for (const Outline::Headline& alert : outline.alerts) add_headline(alert);
    for (const Outline::Headline& count : outline.counts) add_headline(count);
    for (const Outline::Section& section : outline.sections) {
      out_ += fmt::format("\n{}\n", paint(section.title, Color::Bold));
      for (const Outline::Entry& entry : section.entries) add_entry(entry);
    }
    if (std::ranges::count(out_, '\n') > kLinesOnScreen) out_ += fmt::format("\n{}\n", outline.counts.front().words);
    return std::move(out_);
  }

 private:
  void add_headline(const Outline::Headline& line) {
    out_ += line.mark == ' ' ? line.words
                             : "  " + paint(fmt::format("{} {}", line.mark, line.words), color_of_mark(line.mark));
    out_ += line.subject.empty() ? "\n" : fmt::format(": {}\n", line.subject);
  }

  void add_entry(const Outline::Entry& entry) {
    for (const Outline::Item& variant : entry.variants) add_item(entry, variant, "");
    if (!entry.variants.empty()) return;
    add_item(entry, entry.example, entry.note);
    for (const std::string& sample : entry.samples) add_aside(sample);
  }

  void add_item(const Outline::Entry& entry, const Outline::Item& item, std::string_view note) {
    out_ += "  " + paint(fmt::format("{} {}", entry.mark, item.heading), color_of_mark(entry.mark));
    if (!item.location.empty()) out_ += "  " + paint(item.location, Color::Faint);
    const bool same_nodes = last_nodes_ != nullptr && *last_nodes_ == item.nodes && item.nodes.size() > 1;
    out_ += same_nodes ? fmt::format("  (the same {} nodes)\n", item.nodes.size())
                       : fmt::format("\n      on {}\n", item.node_summary);
    last_nodes_ = &item.nodes;
    add_aside(entry.cause);
    add_aside(note);
    for (const auto& [text, is_of_diff] : item.lines)
      out_ += fmt::format("      {}\n", is_of_diff ? "  " + paint(text, color_of_mark(text.front())) : text);
  }

  void add_aside(std::string_view text) {
    if (!text.empty()) out_ += fmt::format("      {}\n", paint(text, Color::Faint));
  }

  std::string out_;
  const NodeSet* last_nodes_ = nullptr;
};

}  // namespace

std::string outline_as_text(const Outline& outline) { return TextWriter().write(outline); }

}  // namespace bunraku::preview
