#include "console/fact_path.h"
#include "console/pages/node_frame.h"
#include "console/pages/pages.h"

namespace bunraku::console {

Page node_facts_page(const Visit& visit) {
  constexpr size_t kFactsOnPage = 500;
  const NodeFrame node(visit);
  if (!node.facts())
    return node.page("node/facts", panel("Facts", nothing("The store has no facts of this node, or it is inactive.")));
  std::vector<FactLeaf> leaves = fact_leaves(*node.facts());
  const std::string search = visit.url.get("q");
  std::erase_if(leaves, [&](const FactLeaf& leaf) {
    return !has_words(leaf.path.text() + " " + value_words(leaf.value), search);
  });
  const Paging paging(visit.url, leaves.size(), kFactsOnPage);
  Table table("Facts", {{"Fact", "path"}, {"Value"}});
  for (const FactLeaf& leaf : paging.of(leaves)) {
    const std::string path = leaf.path.text();
    table.add(path, {link(fact_url(path), path), value_text(leaf.value)});
  }
  return node.page("node/facts",
                   search_form(visit.url, "Search names and values") +
                       panel("Facts", table.html() + paging.links(), faint(how_many(leaves.size(), "value"))));
}

}  // namespace bunraku::console
