#include "console/widgets.h"

#include "console/secrets.h"
#include "preview/health/causes.h"
#include "store/health/period.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::console {
namespace {

Html choice_links(std::string_view style, std::string_view label, const std::vector<Choice>& choices) {
  Html links;
  for (const auto& [words, url, chosen] : choices)
    links.add(R"(<a href="{}" aria-current="{}">{}</a>)", url.text(), chosen ? "true" : "false", words);
  return markup(R"(<nav class="{}" aria-label="{}">{}</nav>)", style, label, links);
}

}  // namespace

Html link(const Url& url, const Html& content) { return markup(R"(<a href="{}">{}</a>)", url.text(), content); }

Html download_link(const Url& url) {
  return markup(R"(<button type="button" data-download="{}">Download CSV</button>)", url.with("page", "").text());
}

Html code(std::string_view text) { return markup("<code>{}</code>", text); }

Html faint(const Html& content) { return markup(R"(<span class="faint">{}</span>)", content); }

Html long_text(std::string_view text) {
  constexpr size_t kUnfolded = 400;
  constexpr size_t kUnfoldedLines = 8;
  constexpr size_t kLongest = 20'000;
  text = without_suffix(without_prefix(text, "\n"), "\n");
  size_t fold = 0;
  for (size_t line = 0; line < kUnfoldedLines && fold < text.size(); ++line) fold = text.find('\n', fold + 1);
  fold = std::min(fold, utf8::offset_of(text, kUnfolded));
  if (fold >= text.size()) return markup(R"(<code class="text">{}</code>)", text);
  return markup(
      R"(<details class="long"><summary><code class="text">{}</code></summary><code class="text">{}</code></details>)",
      text.substr(0, fold), clipped(without_prefix(text.substr(fold), "\n"), kLongest));
}

Html value_text(const Value& value) {
  constexpr size_t kLongestLine = 100;
  if (value == kHidden) return faint(kHidden);
  const std::string text = value_words(value);
  return long_text(value.is_container() && text.size() > kLongestLine ? to_pretty_json(value) : text);
}

Html file_and_line(std::string_view file, int64_t line) {
  constexpr size_t kLongest = 300;
  if (file.empty()) return {};
  const std::string brief = clipped(health::within_environment(file), kLongest);
  Html path;
  for (const std::string_view step : split(brief, "/"))
    path += step.data() == brief.data() ? Html(step) : markup("/<wbr>{}", step);
  return markup(R"(<code class="location" title="{}">{}{}</code>)", clipped(file, kLongest), path,
                line > 0 ? markup(":{}", line) : Html());
}

Html relative_time(EpochMillis time, EpochMillis now) {
  if (time == 0) return faint("never");
  return markup(R"(<time datetime="{}" title="{}">{}</time>)", iso_time(time), utc_words(time),
                health::time_ago(time, now));
}

Html badge(std::string_view tone, const Html& words) {
  return markup(R"(<span class="state {}">{}</span>)", tone, words);
}

std::string_view meaning_of(std::string_view state) {
  constexpr std::pair<std::string_view, std::string_view> kMeanings[] = {
      {"failed", "The run had errors"},  {"cached", "Ran an old catalog"}, {"silent", "No recent report"},
      {"corrected", "Drift was undone"}, {"changed", "Took new changes"},  {"pending", "No-op held changes"},
      {"unreported", "No report yet"},   {"unchanged", "Nothing to do"},
  };
  const auto* found = std::ranges::find(kMeanings, state, [](const auto& pair) { return pair.first; });
  return found != std::end(kMeanings) ? found->second : "";
}

Html heading(const Html& title, const Html& about, const Html& beside) {
  return markup(R"(<div class="heading"><div><h1>{}</h1><p>{}</p></div><div class="beside">{}</div></div>)", title,
                about, beside);
}

Html panel(std::string_view title, const Html& content, const Html& beside) {
  return markup(
      R"(<section class="panel" aria-label="{}" data-key="{}"><div class="title"><h2>{}</h2><div class="beside">{}</div></div>{}</section>)",
      title, title, title, beside, content);
}

Html nothing(const Html& words) { return markup(R"(<p class="nothing">{}</p>)", words); }

Html error_box(const Error& error) {
  Html lines;
  // Wrapping would part a caret from the line above it.
  for (const std::string& line : error.lines())
    lines.add("<span class=\"{}\">{}\n</span>", line.ends_with('^') ? "excerpt" : "", line);
  return markup(R"(<pre class="problem" role="alert">{}</pre>)", lines);
}

Html properties(const std::vector<Property>& items) {
  Html list;
  for (const auto& [name, value] : items) {
    if (!value.empty()) list.add("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  }
  return markup(R"(<dl class="properties">{}</dl>)", list);
}

Html tabs(std::string_view label, const std::vector<Choice>& choices) { return choice_links("tabs", label, choices); }

Html chips(std::string_view label, const std::vector<Choice>& choices) { return choice_links("chips", label, choices); }

Html hidden_fields(const Url& url) {
  // Never any name at all, since a form's input hides the form's own member of that name from the script.
  Html inputs;
  for (const std::string_view name : {"name", "path", "type", "kind", "sort"})
    inputs.add(R"(<input type="hidden" name="{}" value="{}">)", name, url.get(name));
  return inputs;
}

Html search_field(const Url& url, std::string_view label) {
  return markup(
      R"(<input id="search" type="search" name="q" value="{}" aria-label="{}" placeholder="{}" autocomplete="off" spellcheck="false">)",
      url.get("q"), label, label);
}

Html search_form(const Url& url, std::string_view label) {
  return markup(R"(<form class="fields" role="search" action="{}">{}{}</form>)", Url(url.page()).text(),
                search_field(url, label), hidden_fields(url));
}

void Table::add(std::string_view key, const std::vector<Html>& cells) {
  constexpr size_t kLongestKey = 300;
  rows_.add(R"(<tr data-key="{}">)", clipped(key, kLongestKey));
  for (size_t i = 0; i < columns_.size(); ++i) rows_.add(R"(<td class="{}">{}</td>)", columns_[i].style, cells.at(i));
  rows_.add("</tr>\n");
}

Html Table::html(const Html& if_empty) const {
  if (rows_.empty()) return nothing(if_empty);
  Html headings;
  for (const auto& [words, style, sorted] : columns_) {
    headings.add(R"(<th scope="col" class="{}" aria-sort="{}">{}</th>)", style, sorted.empty() ? "none" : sorted,
                 words);
  }
  return markup(
      R"(<div class="scroller"><table aria-label="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      label_, headings, rows_);
}

size_t page_number(const Url& url, std::string_view field) {
  constexpr int64_t kLastPage = 1'000'000;
  return std::clamp<int64_t>(plain_integer(url.get(field)).value_or(1), 1, kLastPage);
}

Html page_links(const Url& url, const Html& position, bool has_more, std::string_view field) {
  const size_t number = page_number(url, field);
  if (number == 1 && !has_more) return {};
  const auto step = [&](bool exists, size_t to, std::string_view relation, std::string_view words) {
    if (!exists) return faint(words);
    return markup(R"(<a href="{}" rel="{}">{}</a>)", url.with(field, to == 1 ? "" : std::to_string(to)).text(),
                  relation, words);
  };
  return markup(R"(<nav class="pages" aria-label="Pages">{}<span>{}</span>{}</nav>)",
                step(number > 1, number - 1, "prev", "← Previous"), position,
                step(has_more, number + 1, "next", "Next →"));
}

Paging::Paging(const Url& url, size_t total, size_t size, std::string_view field)
    : url_(url),
      field_(field),
      total_(total),
      begin_(std::min(page_number(url, field) - 1, (std::max<size_t>(total, 1) - 1) / size) * size),
      end_(std::min(begin_ + size, total)) {
  url_ = url.with(field, std::to_string((begin_ / size) + 1));
}

Html Paging::links() const {
  const Html position = markup("{} to {} of {}", with_commas(begin_ + 1), with_commas(end_), with_commas(total_));
  return page_links(url_, position, end_ < total_, field_);
}

}  // namespace bunraku::console
