// Findings by cause, and the nodes of one.

#include "console/pages/causes.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "support/ranges.h"

namespace bunraku::console {
namespace {

constexpr size_t kCausesOnPage = 20;
/// Each group costs a few queries, those on earlier pages too.
constexpr size_t kMostCauses = 200;
constexpr std::string_view kUsualPeriod = "24h";

struct FindingKind {
  std::string_view name;
  std::string_view title;
  std::string_view if_none;
  health::Findings (*find)(Store&, const health::Scope&, size_t);
};

constexpr FindingKind kFindingKinds[] = {
    {"", "Failures", "No run failed in this period.", health::find_failures},
    {"recurring", "Changes on every run", "No resource changes on every run.", health::find_recurring_changes},
    {"corrective", "Corrected drift", "No run had to undo drift in this period.", health::find_corrective_changes},
};

constexpr std::pair<std::string_view, std::string_view> kPeriods[] = {
    {"1h", "1 hour"}, {"", "24 hours"}, {"7d", "7 days"}, {"14d", "14 days"}};

const FindingKind& kind_in(const Url& url) {
  const auto* kind = find_where(kFindingKinds, [&](const FindingKind& one) { return one.name == url.get("kind"); });
  return kind != nullptr ? *kind : kFindingKinds[0];
}

health::Scope scope_in(const Visit& visit) {
  const std::string until = visit.url.get("until");
  const std::string since = visit.url.get("since", until.empty() ? kUsualPeriod : "");
  health::Scope scope{health::Period::parse(since, until, visit.now)};
  if (const NodeSelection selection = selection_in(visit.url); !selection.empty())
    scope.nodes = KnownNodes(visit.settings, visit.store).select(selection);
  return scope;
}

Html failures_top(const Url& url, const Html& about) {
  const auto as_period = [&](const auto& period) {
    return Choice{period.second, url.with("until", "").choosing("since", period.first),
                  url.get("since") == period.first && url.get("until").empty()};
  };
  const auto as_tab = [&](const FindingKind& kind) {
    return Choice{kind.title, url.choosing("kind", kind.name), &kind == &kind_in(url)};
  };
  const Html fields =
      selector_field(url, "q", "Name", "web*", false) + selector_field(url, "class", "Class", "role::web") +
      selector_field(url, "fact", "Fact", "os.family=Debian") +
      selector_field(url, "environment", "Environment", "production") +
      selector_field(url, "since", "Since", "12h", false) + selector_field(url, "until", "Until", "22:00", false);

  return heading(kind_in(url).title, about, chips("Period", vector_of<Choice>(kPeriods, as_period))) +
         tabs("Kind", vector_of<Choice>(kFindingKinds, as_tab)) +
         selector_form(url, hidden_fields(url), fields, !selection_in(url).empty() || !url.get("until").empty());
}

Html findings_summary(const health::Findings& found) {
  if (found.groups.empty()) return "Grouped by cause";
  return markup("{}, in {} on {}; still on {}", how_many(found.groups.size() + found.omitted, "cause"),
                how_many(found.runs, "run"), how_many(found.nodes, "node"), with_commas(found.current_nodes));
}

Html affected_nodes(const Visit& visit, std::vector<health::AffectedNode> nodes) {
  std::ranges::stable_partition(nodes, &health::AffectedNode::current);
  const Paging paging(visit.url, nodes.size());
  Table table("Nodes",
              {{"Node"}, {"Latest try", "tight"}, {"Runs", "number"}, {"First", "tight wide"}, {"Last", "tight wide"}});
  for (const health::AffectedNode& node : paging.of(nodes)) {
    table.add(node.name,
              {link(node_url(node.name), node.name),
               node.current ? badge("failed", "has it") : badge("unchanged", "free of it"), with_commas(node.runs),
               relative_time(node.first, visit.now), relative_time(node.last, visit.now)});
  }
  return panel("Nodes", table.html() + paging.links(), faint(how_many(nodes.size(), "node")));
}

}  // namespace

Page failures_page(const Visit& visit) {
  const FindingKind& kind = kind_in(visit.url);
  health::Scope scope;
  try {
    scope = scope_in(visit);
  } catch (const Error& error) {
    return mistake_page("Failures", failures_top(visit.url, {}), error);
  }
  const health::Findings found =
      kind.find(visit.store, scope, std::min(page_number(visit.url) * kCausesOnPage, kMostCauses));
  if (found.groups.empty() && visit.store.node_names().empty()) return empty_store_page(visit, "Failures");
  const size_t total = found.groups.size() + found.omitted;
  const Paging paging(visit.url, std::min(total, kMostCauses), kCausesOnPage);
  Html cards;
  for (const health::Finding& finding : paging.of(found.groups))
    cards += cause_card(visit, finding, visit.url, Detail::Whole);
  if (total > kMostCauses)
    cards += nothing(markup("Only the first {} are listed. Selectors find the rest.", kMostCauses));
  if (cards.empty())
    cards = nothing(scope.nodes && scope.nodes->empty() ? "No node matches these selectors." : kind.if_none);
  Html body = failures_top(visit.url, findings_summary(found));
  body.add(R"(<section class="panel" aria-label="Causes">{}{}</section>)", cards, paging.links());
  return {"Failures", body};
}

Page cause_page(const Visit& visit) {
  const Url list = visit.url.at("failures").choosing("id", "");
  const health::Scope scope = blaming_fields([&] { return scope_in(visit); });
  for (const size_t most : {kCausesOnPage, kMostCauses}) {
    const health::Findings found = kind_in(visit.url).find(visit.store, scope, most);
    const auto* finding = find_where(found.groups, [&](const auto& one) { return one.id == visit.url.get("id"); });
    if (finding == nullptr && found.omitted == 0) break;
    if (finding == nullptr) continue;
    Html body = heading("One cause", link(list, markup("← {}", kind_in(visit.url).title)));
    body.add(R"(<section class="panel" aria-label="Cause">{}</section>)",
             cause_card(visit, *finding, visit.url, Detail::Whole));
    return {"One cause", body + affected_nodes(visit, finding->nodes)};
  }
  throw NotFound{
      Error("console-cause", "no run in this period has that cause").note("it may have ended before the period"),
      list.with("since", "14d"), "See the causes of the last 14 days"};
}

}  // namespace bunraku::console
