#include <algorithm>
#include <forward_list>

#include "cli/affected_nodes.h"
#include "cli/node_selectors.h"
#include "cli/node_text.h"
#include "store/health/states.h"
#include "support/printable.h"
#include "support/table.h"
#include "support/text.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::cli {
namespace {

constexpr auto kNodesFlags = with_node_selectors(
    {
        {"json", "", "Print JSON"},
        {"facts", "DIR", "Take the nodes from these files of facts, and not from the store"},
        kAffectedByFlag,
        kRepositoryFlag,
        kInstalledModulesFlag,
        kFullFlag,
    },
    {{"status", "[STATE]",
      "Show how each node's last run went, the worst first; with states, such as failed,cached, only those"}});

struct NodeLine {
  const NodeStatus& status;
  std::string_view state;
};

Value node_line_data(const NodeLine& line) {
  return Value::hash(line.status.to_data().set("status", Value::string(line.state)));
}

/// What the state leaves unsaid.
std::string remark_on(const NodeLine& line) {
  const std::string_view run = line.status.last_run();
  if (line.state == "silent" && !run.empty()) return fmt::format("  (last run: {})", in_status_color(run, run));
  if (line.state != "failed") return "";
  if (line.status.fell_back) return "  (on its cached catalog)";
  return line.status.status == "changed" || line.status.status == "unchanged" ? "  (logged errors)" : "";
}

std::string node_status_page(const std::vector<NodeLine>& lines, EpochMillis now) {
  constexpr size_t kAgoWidth = 14;
  size_t width = 4;
  for (const NodeLine& line : lines) width = std::max(width, utf8::count(line.status.name));
  std::string page = fmt::format("{:{}}  {:10}  {:14}  ENVIRONMENT\n", "NODE", width, "STATUS", "LAST REPORT");
  std::vector<std::string> counts;
  for (const std::string_view state : health::kNodeStates) {
    const std::string label = in_status_color(state, fmt::format("{:10}", state));
    size_t count = 0;
    for (const NodeLine& line : lines) {
      if (line.state != state) continue;
      ++count;
      // Padding by fmt would take a fifth of the time for a large site.
      append_cell(page, line.status.name, width);
      append_cell(page.append(label).append("  "), time_ago(line.status.report_time, now), kAgoWidth);
      page.append(line.status.environment.empty() ? "-" : printable(line.status.environment));
      page.append(remark_on(line)).push_back('\n');
    }
    if (count > 0) counts.push_back(fmt::format("{} {}", count, state));
  }
  return std::move(page) +
         fmt::format("\n{}{}{}", counted(lines.size(), "node"), counts.empty() ? "" : ": ", join(counts, ", "));
}

void print_node_statuses(const Invocation& invocation, const KnownNodes& known, const std::vector<std::string>& names) {
  const EpochMillis now = epoch_millis();
  const int64_t silent_after = invocation.settings.integer("silent_after");
  std::forward_list<NodeStatus> unstored;
  std::vector<NodeLine> lines;
  lines.reserve(names.size());
  for (const std::string& name : names) {
    const NodeStatus* stored = known.status(name);
    const NodeStatus& status = stored != nullptr ? *stored : unstored.emplace_front(NodeStatus{.name = name});
    lines.push_back({status, status.state(now, silent_after)});
  }
  print_line(invocation.has("json") ? to_json(array_from(lines, node_line_data)) : node_status_page(lines, now));
}

bool is_list_of_states(const std::string& word) {
  const std::vector<std::string> items = comma_list(word);
  return !items.empty() &&
         std::ranges::all_of(items, [](const std::string& item) { return contains(health::kNodeStates, item); });
}

/// `--status` needs no value, so its states come among the words. A node called "failed" is still found by `faile[d]`.
NodeSelection selection_for_nodes(const Invocation& invocation) {
  NodeSelection selection = node_selection(invocation, invocation.words);
  if (!invocation.has("status")) return selection;
  std::erase(selection.states, "");
  std::ranges::copy_if(selection.names, std::back_inserter(selection.states), is_list_of_states);
  std::erase_if(selection.names, is_list_of_states);
  return selection;
}

/// For `nodes --status faild`, which would otherwise say that no node has failed.
void refuse_misspelt_state(const NodeSelection& selection, KnownNodes& known) {
  const std::vector<std::string> states(std::begin(health::kNodeStates), std::end(health::kNodeStates));
  for (const std::string& word : selection.names) {
    if (word.find_first_of("*?[{!.") != std::string::npos || known.status(word) != nullptr) continue;
    if (contains(word, ',') || nearest_name(word, states)) health::parse_states({word});
  }
}

int run_nodes(Invocation& invocation) {
  const std::unique_ptr<Store> store = open_store(invocation.settings, StoreAccess::Read);
  KnownNodes known(invocation.settings, *store, invocation.value("facts").value_or(""));
  if (invocation.has("status")) known.read_statuses();
  const NodeSelection selection = selection_for_nodes(invocation);
  const std::vector<std::string> names = known.select(selection, affected_nodes_by_diff(invocation));
  if (invocation.has("status") && names.empty()) refuse_misspelt_state(selection, known);
  if (invocation.has("status") || (names.empty() && !invocation.has("facts"))) warn_if_no_store(invocation.settings);
  if (invocation.has("status")) {
    print_node_statuses(invocation, known, names);
  } else if (invocation.has("json")) {
    print_line(to_json(Value::strings(names)));
  } else if (!names.empty()) {
    print_line(join(names, "\n"));
  }
  return finish(0);
}

}  // namespace

constexpr Command kNodesCommand{
    .name = "nodes",
    .summary = "List nodes by name, class, fact or status, or show how their last runs went",
    .usage =
        "nodes [GLOB...] [--class NAME] [--fact PATH=VALUE] [--environment NAME] [--affected-by REV] [--json]\n"
        "nodes --status [STATE,...] [--since TIME] [--until TIME] [SELECTOR...] [--json]",
    .example =
        "nodes --class ntp --fact os.family=Debian\nnodes 'web*' --not-class canary --status\nnodes --status "
        "failed,cached\nnodes --affected-by "
        "origin/production",
    .flags = kNodesFlags,
    .run = run_nodes,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
