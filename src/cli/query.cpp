#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/node_text.h"
#include "support/log.h"
#include "support/printable.h"
#include "support/ranges.h"
#include "support/saved_text.h"
#include "support/table.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kQueryFlags[] = {
    {"json", "", "Print JSON, even on a terminal"},
    {"table", "", "Print a table, however wide, even into a pipe"},
};

std::string query_cell(const Value& value) {
  if (value.is_undef()) return "-";
  return printable(value.is_string() ? replace_all(replace_all(value.as_string(), "\n", "\\n"), "\t", "\\t")
                                     : to_json(value));
}

std::vector<std::string> query_table(const Array& rows) {
  const Hash& first = rows.front().as_hash();
  TableRows table{strings_of(first, [](const Hash::Entry& column) { return query_cell(column.key); })};
  for (const Value& row : rows) {
    table.push_back(
        strings_of(first, [&](const Hash::Entry& column) { return query_cell(row.as_hash().get(column.key)); }));
  }
  return table_lines(table);
}

void print_query_rows(const Value& rows, const Invocation& invocation) {
  constexpr size_t kWidestTable = 160;
  if (invocation.has("json")) {
    print_line(to_pretty_json(rows));
  } else if (rows.as_array().empty()) {
    log::notice("No rows");
  } else {
    const std::vector<std::string> table = query_table(rows.as_array());
    const bool fits =
        std::ranges::all_of(table, [](const std::string& line) { return utf8::count(line) <= kWidestTable; });
    print_line(fits || invocation.has("table") ? join(table, "\n") : to_pretty_json(rows));
  }
}

int run_query(Invocation& invocation) {
  if (invocation.words.size() != 1) throw invocation.usage_error("give one query, in single quotes");
  invocation.allow_one_of({"json", "table"});
  const std::string text = invocation.words[0] == "-" ? read_text_input() : invocation.words[0];
  warn_if_no_store(invocation.settings);
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  if (invocation.has("table") || isatty(STDOUT_FILENO) != 0) {
    print_query_rows(store->query(text), invocation);
  } else {
    print_line(store->answer_as_json(text, print));
  }
  return finish(0);
}

}  // namespace

constexpr Command kQueryCommand{
    .name = "query",
    .summary = "Ask about nodes, facts, resources, reports and events in PQL or AST",
    .usage = "query QUERY [--json | --table]\nquery - < FILE",
    .example =
        "query 'nodes[certname] { latest_report_status = \"failed\" }'\n"
        "query 'inventory[facts.os.family, count()] { group by facts.os.family }'",
    .flags = kQueryFlags,
    .run = run_query,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
