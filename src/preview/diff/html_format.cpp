// An outline as one page.

#include <algorithm>
#include <map>
#include <span>

#include "preview/diff/formats.h"
#include "preview/diff/page_script.h"
#include "preview/html/markup.h"
#include "support/digest.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {

/// page.css.
extern const std::string_view kPageStyle;

namespace {

using html::Html;
using html::markup;

/// More than half as much again as these is folded.
constexpr size_t kUnfoldedLines = 12;
constexpr size_t kUnfoldedCharacters = 200;
constexpr size_t kMostClassButtons = 4;

std::string_view class_of_mark(char mark) {
  return mark == '+' ? "plus" : mark == '-' ? "minus" : mark == '!' ? "error" : mark == '~' ? "change" : "chance";
}

std::string_view class_of_line(const Outline::Line& line) {
  if (!line.is_of_diff) return "words";
  return line.text[0] == '+' ? "added" : line.text[0] == '-' ? "removed" : line.text[0] == '@' ? "hunk" : "context";
}

/// Offsets in a line.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;
};

/// The whole words of `text` that `other` has not, or none if the two lines have little in common.
Stretch differing_words(std::string_view text, std::string_view other) {
  const auto joins = [&](size_t at) { return at < text.size() && (is_word(text[at]) || (text[at] & 0x80) != 0); };
  const size_t shorter = std::min(text.size(), other.size());
  size_t head = 1;
  while (head < shorter && text[head] == other[head]) ++head;
  size_t tail = 0;
  while (head + tail < shorter && text[text.size() - tail - 1] == other[other.size() - tail - 1]) ++tail;
  Stretch stretch{head, text.size() - tail};
  while (stretch.begin > 1 && joins(stretch.begin - 1)) --stretch.begin;
  while (joins(stretch.end)) ++stretch.end;
  return (head + tail) * 3 < text.size() ? Stretch() : stretch;
}

/// For each line, what differs from the line that it replaces or is replaced by.
std::vector<Stretch> edits_within(const std::vector<Outline::Line>& lines) {
  const auto end_of_run = [&](size_t at, char mark) {
    while (at < lines.size() && lines[at].is_of_diff && lines[at].text.starts_with(mark)) ++at;
    return at;
  };
  std::vector<Stretch> edits(lines.size());
  for (size_t first = 0; first < lines.size();) {
    const size_t middle = end_of_run(first, '-');
    const size_t end = end_of_run(middle, '+');
    for (size_t old = first, now = middle; end - middle == middle - first && now < end; ++old, ++now) {
      edits[old] = differing_words(lines[old].text, lines[now].text);
      edits[now] = differing_words(lines[now].text, lines[old].text);
    }
    first = std::max(end, first + 1);
  }
  return edits;
}

Html part_as_html(std::string_view text, Stretch part, Stretch edit) {
  const auto piece = [&](size_t begin, size_t end) { return text.substr(begin, end - begin); };
  const size_t begin = std::clamp(edit.begin, part.begin, part.end);
  const size_t end = std::clamp(edit.end, begin, part.end);
  if (begin == end) return piece(part.begin, part.end);
  return markup("{}<mark>{}</mark>{}", piece(part.begin, begin), piece(begin, end), piece(end, part.end));
}

Html line_as_html(const Outline::Line& line, Stretch edit) {
  const std::string_view text = line.text;
  if (utf8::count(text) <= kUnfoldedCharacters * 3 / 2)
    return markup("<div class=\"{}\">{}\n</div>", class_of_line(line), part_as_html(text, {0, text.size()}, edit));
  const size_t fold = utf8::offset_of(text, kUnfoldedCharacters);
  return markup("<div class=\"{}\"><details class=\"long\"><summary>{}</summary>{}\n</details></div>",
                class_of_line(line), part_as_html(text, {0, fold}, edit),
                part_as_html(text, {fold, text.size()}, edit));
}

Html lines_as_html(const std::vector<Outline::Line>& lines) {
  if (lines.empty()) return {};
  const std::vector<Stretch> edits = edits_within(lines);
  const size_t unfolded = lines.size() > kUnfoldedLines * 3 / 2 ? kUnfoldedLines : lines.size();
  Html shown;
  Html folded;
  for (size_t i = 0; i < lines.size(); ++i) (i < unfolded ? shown : folded) += line_as_html(lines[i], edits[i]);
  if (!folded.empty())
    shown.add("<details><summary>{} more lines</summary>{}</details>", lines.size() - unfolded, folded);
  return markup("<div class=\"lines\">{}</div>\n", shown);
}

/// "0-749,800".
std::string as_ranges(const NodeSet& nodes) {
  std::string out;
  for (size_t first = 0, last = 0; first < nodes.size(); first = ++last) {
    while (last + 1 < nodes.size() && nodes[last + 1] == nodes[last] + 1) ++last;
    out += fmt::format("{}{}", first == 0 ? "" : ",", nodes[first]);
    if (last > first) out += fmt::format("-{}", nodes[last]);
  }
  return out;
}

Html nodes_as_html(const Outline::Item& item, std::string_view lead = "") {
  return markup(R"(<details class="nodes" data-nodes="{}"><summary>{}{}</summary></details>)", as_ranges(item.nodes),
                lead, item.node_summary);
}

Html class_button(const std::string& name, const Html& more = {}) {
  return markup(R"(<button data-filter="class" value="{}">{}{}</button>)", name, name, more);
}

Html heading_as_html(const Outline::Item& item) { return markup("{} <small>{}</small>", item.heading, item.location); }

Html variant_as_html(const Outline::Item& variant, const Outline::Item& example, std::string_view lead) {
  return markup(R"(<div class="variant" data-classes="{}">{}<div class="about">{}</div>{}</div>)",
                join(variant.classes, " "),
                variant.heading == example.heading ? Html() : markup("<h4>{}</h4>", heading_as_html(variant)),
                nodes_as_html(variant, lead), lines_as_html(variant.lines));
}

std::vector<std::string> classes_in(const Outline::Entry& entry) {
  std::vector<std::string> classes = entry.example.classes;
  for (const Outline::Item& variant : entry.variants) {
    std::ranges::copy_if(variant.classes, std::back_inserter(classes),
                         [&](const std::string& name) { return !contains(classes, name); });
  }
  return classes;
}

Html about_entry(const Outline::Entry& entry) {
  Html out = nodes_as_html(entry.example);
  if (const std::vector<std::string> classes = classes_in(entry); !classes.empty()) {
    out.add("<p>in ");
    for (size_t i = 0; i < classes.size() && i < kMostClassButtons; ++i) out.add("{} ", class_button(classes[i]));
    if (classes.size() > kMostClassButtons) out.add("and {} more", classes.size() - kMostClassButtons);
    out.add("</p>");
  }
  if (!entry.cause.empty()) out.add(R"(<p class="cause">{}</p>)", entry.cause);
  return out;
}

void add_article(Html& out, const Outline::Entry& entry) {
  out.add(R"(<article id="entry-{}" class="{}" data-kind="{}" data-classes="{}">)", entry.rank,
          class_of_mark(entry.mark), entry.kind, join(entry.example.classes, " "));
  out.add("<h3><b>{}</b> {}</h3>\n<div class=\"about\">{}</div>\n", std::string_view(&entry.mark, 1),
          heading_as_html(entry.example), about_entry(entry));
  if (entry.variants.empty()) {
    out += lines_as_html(entry.example.lines);
  } else {
    out += variant_as_html(entry.variants.front(), entry.example, "For example, on ");
    out.add(R"(<details class="variants"><summary>{}: <span>{}</span></summary>)",
            entry.is_same_edit ? "Other resources with this change" : "Other variants", entry.variants.size() - 1);
    for (const Outline::Item& variant : std::span(entry.variants).subspan(1))
      out += variant_as_html(variant, entry.example, "");
    out.add("</details>");
  }
  out.add("</article>\n");
}

Html headline_as_html(const Outline::Headline& line) {
  Html text = line.mark == ' ' ? Html(line.words) : markup("<b>{}</b>", line.words);
  if (!line.subject.empty()) text.add(": <code>{}</code>", line.subject);
  if (line.rank) text = markup(R"(<a href="#entry-{}">{}</a>)", *line.rank, text);
  return line.mark == ' ' ? markup("<li>{}</li>\n", text)
                          : markup("<li class=\"{}\">{}</li>\n", class_of_mark(line.mark), text);
}

/// How many entries there are of each kind and in each class.
struct EntryCounts {
  explicit EntryCounts(const Outline& outline) {
    std::map<std::string, size_t> by_class;
    for (const Outline::Section& section : outline.sections) {
      for (const Outline::Entry& entry : section.entries) {
        auto* kind = find_where(kinds, [&](const auto& known) { return known.first == entry.kind; });
        ++(kind != nullptr ? *kind : kinds.emplace_back(entry.kind, 0)).second;
        for (const std::string& name : classes_in(entry)) ++by_class[name];
      }
    }
    classes.assign(by_class.begin(), by_class.end());
    std::ranges::stable_sort(classes, std::greater(), [](const auto& each) { return each.second; });
  }

  std::vector<std::pair<std::string_view, size_t>> kinds;
  std::vector<std::pair<std::string, size_t>> classes;  ///< The busiest first.
};

/// The script shows it, since it does nothing without one.
Html filter_form(const EntryCounts& counts, const std::vector<std::string>& nodes) {
  Html out = markup(R"(<form role="search" autocomplete="off" hidden>
<input id="search" type="search" aria-label="Search" placeholder="Search everything">
<input id="node" type="search" aria-label="Node" placeholder="Node, or web*" list="node-names">
<input id="class" type="search" aria-label="Class" placeholder="Class" list="class-names">
<select id="kind" aria-label="Kind"><option value="">Any kind</option>)");
  for (const auto& [kind, count] : counts.kinds) out.add(R"(<option value="{}">{} ({})</option>)", kind, kind, count);
  out.add(
      "</select>\n<output id=\"count\"></output> <button type=\"button\">Clear</button>\n<datalist id=\"node-names\">");
  for (const std::string& node : nodes) out.add(R"(<option value="{}">)", printable(node));
  out.add("</datalist>\n<datalist id=\"class-names\">");
  for (const auto& [name, count] : counts.classes) out.add(R"(<option value="{}">)", name);
  return out.add("</datalist>\n</form>\n");
}

Html list_of_contents(const Outline& outline, const EntryCounts& counts) {
  Html out = markup(R"(<nav><details id="contents" open><summary>Contents</summary><ul>)");
  for (size_t i = 0; i < outline.sections.size(); ++i) {
    const std::string_view title = outline.sections[i].title;
    out.add("<li><a href=\"#section-{}\">{} <small>{}</small></a></li>\n", i, title.substr(0, title.find(':')),
            outline.sections[i].entries.size());
  }
  if (!counts.classes.empty()) out.add(R"(</ul></details><details id="classes" open><summary>By class</summary><ul>)");
  for (const auto& [name, count] : counts.classes)
    out.add("<li>{}</li>\n", class_button(name, markup(" <small>{}</small>", count)));
  return out.add("</ul></details></nav>\n");
}

void add_sections(Html& out, const Outline& outline, const std::vector<std::string>& nodes) {
  const EntryCounts counts(outline);
  out.add(R"({}<div id="columns">{})", filter_form(counts, nodes), list_of_contents(outline, counts));
  out.add("<main><p id=\"nothing\" hidden>Nothing matches.</p>\n");
  for (size_t i = 0; i < outline.sections.size(); ++i) {
    const Outline::Section& section = outline.sections[i];
    out.add("<section id=\"section-{}\"><h2>{} <small>{}</small></h2>\n", i, section.title, section.entries.size());
    for (const Outline::Entry& entry : section.entries) add_article(out, entry);
    out.add("</section>\n");
  }
  out.add("</main></div>\n<script>{}</script>\n", Html::embedded(kPageScript));
}

/// Should anything ever slip through as markup, the browser will still run no script but ours, and fetch nothing.
std::string page_policy() {
  Digest digest(Digest::Algorithm::Sha256);
  digest.update(kPageScript);
  return fmt::format("default-src 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'",
                     base64_encode(digest.finish_bytes()));
}

}  // namespace

std::string outline_as_html(const Outline& outline, const std::vector<std::string>& nodes) {
  Html out =
      markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{}">
<title>{}</title>
<style>{}{}</style>
</head>
<body>
<header><h1>{}</h1>
<ul>)",
             page_policy(), outline.title, Html::embedded(html::kBaseStyle), Html::embedded(kPageStyle), outline.title);
  for (const Outline::Headline& alert : outline.alerts) out += headline_as_html(alert);
  for (const Outline::Headline& count : outline.counts) out += headline_as_html(count);
  out.add("</ul></header>\n");
  if (!outline.sections.empty()) add_sections(out, outline, nodes);
  return out.add("</body>\n</html>\n").source();
}

}  // namespace bunraku::preview
