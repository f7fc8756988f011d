// An outline for a pull request.

#include <algorithm>
#include <span>

#include "preview/diff/formats.h"
#include "preview/diff/summary.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// GitHub takes 65,536 characters. The rest is room for a job to add a link.
constexpr size_t kLongestComment = 65'000;
/// For the sections' titles, and the note of what was cut.
constexpr size_t kReservedBytes = 2'500;
constexpr size_t kMostBriefLines = 6;
constexpr size_t kLongestBriefLine = 200;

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

std::string summary_as_markdown(const Outline& outline) {
  std::string out = fmt::format("## Catalog preview\n\n{}\n\n", code_span(abridged(outline.title, 1000)));
  const auto add = [&](const Outline::Headline& line, std::string_view emphasis) {
    out += fmt::format("- {0}{1}{0}{2}\n", emphasis, line.words,
                       line.subject.empty() ? "" : ": " + code_span(line.subject));
  };
  for (const Outline::Headline& alert : outline.alerts) add(alert, "**");
  for (const Outline::Headline& count : outline.counts) add(count, "");
  return out + "\n";
}

/// The first few lines that say what changes, without a diff's context.
std::vector<Outline::Line> brief_lines(const std::vector<Outline::Line>& lines) {
  if (lines.size() <= kMostBriefLines) return lines;
  std::vector<Outline::Line> kept;
  for (const Outline::Line& line : lines) {
    const bool is_context = line.is_of_diff && !line.text.starts_with('+') && !line.text.starts_with('-');
    if (!is_context && kept.size() < kMostBriefLines) kept.push_back(line);
  }
  kept.push_back({fmt::format("({} cut to fit)", counted(lines.size() - kept.size(), "line"))});
  return kept;
}

/// All that came from a site is in a code block, where nothing is markup.
std::string item_as_markdown(const Outline::Entry& entry, const Outline::Item& item, bool brief) {
  std::string body;
  const auto add = [&](std::string_view lead, const std::string& text) {
    if (!text.empty()) body += fmt::format("{}{}\n", lead, brief ? abridged(text, kLongestBriefLine) : text);
  };
  const bool is_example = &item == &entry.example;
  add(fmt::format("{} ", entry.mark), item.location.empty() ? item.heading : item.heading + "  " + item.location);
  add("  on ", item.node_summary);
  add("  ", entry.cause);
  if (is_example) add("  ", entry.note);
  for (const auto& [text, is_of_diff] : brief ? brief_lines(item.lines) : item.lines) add(is_of_diff ? "" : "  ", text);
  for (size_t i = 0; is_example && i < entry.samples.size(); ++i) add("  ", entry.samples[i]);
  return fmt::format("{0}diff\n{1}{0}\n\n", fence_for(body, 3), body);
}

/// Shares out a comment's room. What is done to nodes comes first: each entry in brief, and then each in full. Classes'
/// parameters, ordering and the like get what is left, in the same way.
class Comment {
 public:
  explicit Comment(const Outline& outline) : outline_(outline), out_(summary_as_markdown(outline)) {
    for (const Outline::Section& section : outline.sections) {
      for (const Outline::Entry& entry : section.entries) {
        if (entry.rank >= blocks_.size()) blocks_.resize(entry.rank + 1);
        blocks_[entry.rank].entry = &entry;
      }
    }
    room_ = kLongestComment - std::min(kLongestComment, kReservedBytes + out_.size());
  }

  std::string write() {
    const auto minor =
        std::ranges::find_if(blocks_, [](const Block& block) { return block.entry->concern >= Concern::Container; });
    if (fill({blocks_.begin(), minor}) && fill({minor, blocks_.end()})) add_variants();
    std::vector<std::string> omissions;
    for (const Outline::Section& section : outline_.sections) {
      std::string text;
      size_t left_out = 0;
      for (const Outline::Entry& entry : section.entries) {
        text += blocks_[entry.rank].text;
        left_out += blocks_[entry.rank].text.empty() ? 1 : 0;
      }
      if (!text.empty()) out_ += fmt::format("### {}\n\n{}", section.title, text);
      if (left_out > 0)
        omissions.push_back(fmt::format("{} of {} under *{}*", left_out, section.entries.size(), section.title));
    }
    add_note(omissions);
    out_.pop_back();
    return std::move(out_);
  }

 private:
  struct Block {
    const Outline::Entry* entry = nullptr;
    std::string text;  ///< Empty if it is left out.
    bool is_shortened = false;
  };

  /// Whether there was room to give the block this text.
  bool place(Block& block, std::string text) {
    if (text.size() > room_ + block.text.size()) return false;
    room_ = room_ + block.text.size() - text.size();
    block.text = std::move(text);
    return true;
  }

  /// Whether all found room, at least in brief. None is shown after one that is left out.
  bool fill(std::span<Block> blocks) {
    for (Block& block : blocks) {
      const std::string full = item_as_markdown(*block.entry, block.entry->example, false);
      const std::string brief = item_as_markdown(*block.entry, block.entry->example, true);
      if (!place(block, brief.size() < full.size() ? brief : full)) return false;
      block.is_shortened = brief.size() < full.size();
    }
    for (Block& block : blocks) {
      if (block.is_shortened)
        block.is_shortened = !place(block, item_as_markdown(*block.entry, block.entry->example, false));
    }
    return true;
  }

  void add_variants() {
    for (Block& block : blocks_) {
      std::string text;
      for (const Outline::Item& variant : block.entry->variants) text += item_as_markdown(*block.entry, variant, false);
      if (!text.empty()) block.is_shortened = !place(block, std::move(text));
    }
  }

  void add_note(const std::vector<std::string>& omissions) {
    const size_t left_out = std::ranges::count_if(blocks_, [](const Block& block) { return block.text.empty(); });
    const size_t shortened = std::ranges::count(blocks_, true, &Block::is_shortened);
    if (left_out + shortened == 0) return;
    out_ += "**Too long for a comment.**";
    if (left_out > 0)
      out_ += fmt::format(" The least important are left out: {} ({}).", counted(left_out, "change"),
                          join(omissions, ", "));
    if (shortened > 0) out_ += fmt::format(" Shortened: {}.", counted(shortened, "change"));
    out_ += " `--html` has everything.\n\n";
  }

  const Outline& outline_;
  std::string out_;
  std::vector<Block> blocks_;  ///< By rank. Only the last clusters can be without an entry.
  size_t room_ = 0;
};

}  // namespace

std::string outline_as_markdown(const Outline& outline) { return Comment(outline).write(); }

}  // namespace bunraku::preview
