#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/node_text.h"
#include "support/log.h"
#include "support/printable.h"
#include "support/saved_text.h"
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

/// Nothing if a line would be longer than `widest`.
std::optional<std::string> query_table(const Array& rows, size_t widest) {
  const Hash& first = rows.front().as_hash();
  std::vector<std::vector<std::string>> lines(1);
  for (const auto& entry : first) lines[0].push_back(query_cell(entry.key));
  for (const Value& row : rows) {
    lines.emplace_back();
    for (const auto& entry : first) lines.back().push_back(query_cell(row.as_hash().get(entry.key)));
  }
  std::vector<std::string> text(lines.size());
  for (size_t column = 0, start = 0; column < first.size(); ++column) {
    size_t width = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
      width = std::max(width, utf8::count(lines[i][column]));
      text[i].append(start - utf8::count(text[i]), ' ').append(lines[i][column]);
    }
    if (start + width > widest) return std::nullopt;
    start += width + 2;
  }
  return join(text, "\n");
}

void print_query_rows(const Value& rows, const Invocation& invocation) {
  constexpr size_t kWidestTable = 160;
  if (invocation.has("json")) {
    print_line(to_pretty_json(rows));
  } else if (rows.as_array().empty()) {
    log::notice("No rows");
  } else {
    const auto table = query_table(rows.as_array(), invocation.has("table") ? SIZE_MAX : kWidestTable);
    print_line(table ? *table : to_pretty_json(rows));
  }
}

int run_query(Invocation& invocation) {
  if (invocation.words.size() != 1) throw invocation.usage_error("give one query, in single quotes");
  if (invocation.has("json") && invocation.has("table"))
    throw invocation.usage_error("give --json or --table, not both");
  const std::string text = invocation.words[0] == "-" ? read_text_input() : invocation.words[0];
  warn_if_no_store(invocation.settings);
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  if (invocation.has("table") || isatty(STDOUT_FILENO) != 0) {
    print_query_rows(store->query(text), invocation);
  } else {
    print_line(store->answer_as_json(text));
  }
  return finish(0);
}

}  // namespace

constexpr Command kQueryCommand{
    .name = "query",
    .summary = "Ask about nodes, facts, resources, reports and events in PQL",
    .usage = "query PQL [--json | --table]\nquery - < FILE",
    .example =
        "query 'nodes[certname] { latest_report_status = \"failed\" }'\n"
        "query 'inventory[facts.os.family, count()] { group by facts.os.family }'",
    .flags = kQueryFlags,
    .run = run_query,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
