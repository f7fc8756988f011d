#include "console/pages/node_frame.h"

#include "console/fact_path.h"
#include "environment/settings.h"
#include "store/selection.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr std::pair<std::string_view, std::string_view> kNodeTabs[] = {
    {"node", "Runs"}, {"node/facts", "Facts"}, {"node/classes", "Classes"}, {"node/resources", "Resources"}};

NodeStatus require_node(const Visit& visit) {
  const std::string name = visit.url.get("name");
  KnownNodes known(visit.settings, visit.store);
  if (const NodeStatus* status = known.status(name)) return *status;
  // The inventory may list a node that has never been heard from.
  if (contains(known.select({}), name)) return {.name = name};
  throw NotFound{unknown_node(visit.store, name), nodes_url("q", name.substr(0, name.find('.'))), "Search the nodes"};
}

}  // namespace

NodeFrame::NodeFrame(const Visit& visit)
    : visit_(visit), status_(require_node(visit)), facts_(visit.store.find_facts(status_.name)) {}

Html NodeFrame::summary() const {
  constexpr size_t kLongest = 80;
  const auto fact = [&](std::string_view text) {
    const FactPath path(text);
    return facts_ ? clipped(value_words(path.within(facts_->facts.get(path.name()))), kLongest) : "";
  };
  const auto since = [&](EpochMillis time) { return time != 0 ? relative_time(time, visit_.now) : Html(); };
  const Html reported = relative_time(status_.report_time, visit_.now);
  const std::string& environment = status_.environment;
  return properties({
      {"Deactivated", since(status_.deactivated)},
      {"Expired", since(status_.expired)},
      {"Last report", status_.report_hash.empty() ? reported : link(report_url(status_.report_hash), reported)},
      {"Environment", environment.empty() ? Html() : link(nodes_url("environment", environment), environment)},
      {"System", trim(fact("os.name") + " " + fact("os.release.full"))},
      {"Address", fact("networking.ip")},
      {"Facts", since(status_.facts_time)},
      {"Catalog", since(status_.catalog_time)},
  });
}

Page NodeFrame::page(std::string_view tab, const Html& content) const {
  const std::string_view state = status_.state(visit_.now, visit_.settings.integer("silent_after"));
  Html about = markup("{} {}", badge(state), meaning_of(state));
  if (state == "silent" && !status_.last_run().empty()) about.add("; the last run was {}", status_.last_run());
  const auto as_tab = [&](const auto& one) { return Choice{one.second, url(one.first), one.first == tab}; };
  return {name(), heading(name(), about) + summary() + tabs("Node", vector_of<Choice>(kNodeTabs, as_tab)) + content};
}

}  // namespace bunraku::console
