#include "preview/diff/formats.h"
#include "support/digest.h"
#include "support/ranges.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --panel: #f6f8fa;
  --green: #1a7f37; --red: #cf222e; --amber: #9a6700; --violet: #8250df; --added: #dafbe1; --removed: #ffebe9; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --faint: #9198a1; --rule: #3d444d; --panel: #151b23;
    --green: #3fb950; --red: #f85149; --amber: #d29922; --violet: #ab7df8; --added: #12261e; --removed: #2d1618; }
}
body { max-width: 70rem; margin: 0 auto; padding: 1rem; font: 15px/1.45 system-ui, sans-serif; background: var(--page);
  color: var(--ink); overflow-wrap: anywhere; }
h1 { font-size: 1.35rem; margin: .5rem 0 0; }
h2 { font-size: 1.05rem; margin: 1.5rem 0 .5rem; }
nav { position: sticky; top: 0; display: flex; gap: 1rem; align-items: center; padding: .5rem 0; background: var(--page); }
input { flex: 1; min-width: 0; padding: .45rem .6rem; font: inherit; border: 1px solid var(--rule); border-radius: 6px; }
article { margin: .5rem 0; border: 1px solid var(--rule); border-left: 4px solid var(--mark); border-radius: 6px; }
h3, pre { font: 13px/1.5 ui-monospace, monospace; margin: 0; white-space: pre-wrap; }
h3 { padding: .45rem .7rem 0; font-weight: 600; }
h3 b { color: var(--mark); }
small, details, output, .hunk { color: var(--faint); }
small { font: inherit; font-weight: 400; margin-left: 1em; }
details { padding: .15rem .7rem .45rem; font-size: 13px; }
summary { cursor: pointer; }
details p { margin: .3rem 0 0; }
pre { padding: .4rem 0; background: var(--panel); border-top: 1px solid var(--rule); border-radius: 0 0 6px 0; }
pre span { display: block; padding: 0 .7rem; }
.plus { --mark: var(--green); } .minus, .error { --mark: var(--red); }
.change { --mark: var(--amber); } .chance { --mark: var(--violet); }
.added { background: var(--added); } .removed { background: var(--removed); }
)";

constexpr std::string_view kPageScript = R"(
const search = document.getElementById('search');
const entries = [...document.querySelectorAll('article')].map(element => [element, element.textContent.toLowerCase()]);
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const [element, text] of entries) {
    element.hidden = !words.every(word => text.includes(word));
    if (!element.hidden) shown++;
  }
  for (const section of document.querySelectorAll('section')) {
    section.hidden = !section.querySelector('article:not([hidden])');
  }
  document.getElementById('count').textContent = `${shown} of ${entries.length} shown`;
}
search.addEventListener('input', filter);
filter();
)";

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string_view class_of_mark(char mark) {
  return mark == '+' ? "plus" : mark == '-' ? "minus" : mark == '!' ? "error" : mark == '~' ? "change" : "chance";
}

std::string_view class_of_line(const Outline::Line& line) {
  if (!line.is_of_diff) return "words";
  return line.text[0] == '+' ? "added" : line.text[0] == '-' ? "removed" : line.text[0] == '@' ? "hunk" : "context";
}

void add_article(std::string& out, const Outline::Entry& entry, const std::vector<std::string>& names) {
  out +=
      fmt::format("<article class=\"{}\"><h3><b>{}</b> {} <small>{}</small></h3>\n<details><summary>{}</summary> <p>",
                  class_of_mark(entry.mark), entry.mark, html_text(entry.heading), html_text(entry.location),
                  html_text(entry.node_summary));
  for (const uint32_t node : entry.nodes) out.append(names[node]).append(node == entry.nodes.back() ? "" : ", ");
  out += "</p></details>\n";
  if (!entry.lines.empty()) out += "<pre>";
  for (const Outline::Line& line : entry.lines)
    out += fmt::format("<span class=\"{}\">{}\n</span>", class_of_line(line), html_text(line.text));
  out += entry.lines.empty() ? "</article>\n" : "</pre></article>\n";
}

/// Should anything ever slip through as markup, the browser will still run no script but ours, and fetch nothing.
std::string page_policy() {
  Digest digest(Digest::Algorithm::Sha256);
  digest.update(kPageScript);
  return fmt::format("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'",
                     base64_encode(digest.finish_bytes()));
}

}  // namespace

std::string outline_as_html(const Outline& outline, const std::vector<std::string>& nodes) {
  const auto names = strings_of(nodes, [](const std::string& node) { return html_text(printable(node)); });
  std::string out = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{0}">
<title>{1}</title>
<style>{2}</style>
</head>
<body>
<h1>{1}</h1>
<p>{3}</p>
<nav><input id="search" type="search" aria-label="Search" placeholder="Search resources, nodes and content" autofocus>
<output id="count" for="search"></output></nav>
)",
                                page_policy(), html_text(outline.title), kPageStyle, outline.summary);
  for (const Outline::Section& section : outline.sections) {
    out += fmt::format("<section><h2>{}</h2>\n", section.title);
    for (const Outline::Entry& entry : section.entries) add_article(out, entry, names);
    out += "</section>\n";
  }
  return out.append("<script>").append(kPageScript).append("</script>\n</body>\n</html>\n");
}

}  // namespace bunraku::preview
