// PQL, as a page and as CSV.

#include "console/csv.h"
#include "console/guarded_query.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr std::pair<std::string_view, std::string_view> kExampleQueries[] = {
    {"Nodes by operating system",
     "inventory[facts.os.name, facts.os.release.major, count()] {\n  group by facts.os.name, "
     "facts.os.release.major\n}"},
    {"Nodes whose last run failed", R"(nodes[certname, report_timestamp] { latest_report_status = "failed" })"},
    {"What the latest runs changed",
     "events[certname, resource_type, resource_title, message] {\n  latest_report? = true and status = \"success\"\n}"},
    {"The services that are managed", R"(resources[title, count()] { type = "Service" group by title })"},
};

Html query_form(const std::string& text) {
  // A browser drops a line end that comes straight after the tag.
  return markup(R"(<form class="query" action="/console/query">
<textarea id="search" name="query" rows="4" aria-label="Query" spellcheck="false" autocapitalize="off" placeholder="{}">
{}</textarea><p class="fields"><button class="primary">Run</button><span class="faint wide"><kbd>Ctrl</kbd> <kbd>Enter</kbd></span></p></form>)",
                "nodes[certname] { certname ~ \"^web\" }", text);
}

Html example_queries() {
  Html items;
  for (const auto& [words, text] : kExampleQueries)
    items.add(R"(<li>{}<code class="text">{}</code></li>)", link(Url("query").with("query", text), words), text);
  return panel("Examples", markup(R"(<ul class="examples">{}</ul>)", items));
}

Html answer_cell(const Value& key, const Value& value) {
  constexpr size_t kBriefHash = 10;
  if (value.is_undef()) return faint("null");
  const std::string text = value.string_or();
  if (key == "certname") return link(node_url(text), text);
  if (key == "report" || key == "latest_report_hash") return link(report_url(text), code(clipped(text, kBriefHash)));
  return value_text(value);
}

Table::Column answer_column(std::string_view key, std::span<const Value> rows) {
  constexpr size_t kLongestNarrow = 50;
  const auto is_long = [&](const Value& row) { return value_words(row.get(key)).size() > kLongestNarrow; };
  return {key, rows.front().get(key).is_number() ? "number" : std::ranges::any_of(rows, is_long) ? "document" : "fact"};
}

Html answer_table(std::span<const Value> rows) {
  if (rows.empty()) return nothing("No row matches.");
  const Array keys = rows.front().hash_or_empty().keys();
  Table table("Answer",
              vector_of<Table::Column>(keys, [&](const Value& key) { return answer_column(key.as_string(), rows); }));
  for (const Value& row : rows) {
    table.add(std::to_string(&row - rows.data()),
              vector_of<Html>(keys, [&](const Value& key) { return answer_cell(key, row.get(key.as_string())); }));
  }
  return table.html();
}

Html answer_panel(const Visit& visit, const std::string& text) {
  const GuardedQuery query(text);
  const int64_t size = query.reads_catalogs() ? 25 : 100;
  const int64_t skipped = (page_number(visit.url) - 1) * size;
  Array rows = query.rows(visit.store, skipped, size + 1);
  const bool has_more = std::ssize(rows) > size;
  if (has_more) rows.pop_back();
  const std::string position = skipped == 0 && !has_more ? how_many(rows.size(), "row")
                                                         : fmt::format("Rows {} to {}", with_commas(skipped + 1),
                                                                       with_commas(skipped + rows.size()));
  return panel("Answer", answer_table(rows) + page_links(visit.url, position, has_more),
               faint(markup("{}. {}", position, query.omission())) +
                   (rows.empty() ? Html() : download_link(visit.url.at("query.csv"))));
}

Array all_rows(Store& store, std::string_view text) {
  const GuardedQuery query(text);
  const int64_t most = query.reads_catalogs() ? 1000 : 20'000;
  Array rows = query.rows(store, 0, most + 1);
  if (std::ssize(rows) <= most) return rows;
  throw Error("query-too-large", "the console's CSV takes at most {} such rows", most)
      .note("add a limit to the query, or use `bunraku query`");
}

}  // namespace

Page query_page(const Visit& visit) {
  const std::string text = replace_all(visit.url.get("query"), "\r\n", "\n");
  const Html top = heading("Query", "In PQL, PuppetDB's query language") + query_form(text);
  try {
    // A query may be costly, so it runs again only when it is asked to.
    return {.title = "Query",
            .body = top + (trim(text).empty() ? example_queries() : answer_panel(visit, text)),
            .refresh_seconds = 0};
  } catch (const Error& error) {
    return mistake_page("Query", top, error);
  }
}

std::string query_csv(const Visit& visit) {
  const std::string text = visit.url.get("query");
  const Array rows = blaming_fields([&] { return all_rows(visit.store, text); });
  std::string out;
  if (rows.empty()) return out;
  const Array keys = rows.front().hash_or_empty().keys();
  append_csv_row(out, keys);
  for (const Value& row : rows)
    append_csv_row(out, vector_of<Value>(keys, [&](const Value& key) { return row.get(key.as_string()); }));
  return out;
}

}  // namespace bunraku::console
