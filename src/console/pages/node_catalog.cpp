// The classes and the resources of a node's last catalog.

#include <map>

#include "console/pages/node_frame.h"
#include "console/pages/pages.h"
#include "console/secrets.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr size_t kLongestReference = 300;

struct ShownResource {
  Value row;
  std::string reference;  ///< Without secrets.
};

Html parameter_table(const ShownResource& resource, const Secrets& secrets, const Url& why) {
  constexpr size_t kMostParameters = 200;
  const Hash parameters = resource.row.get("parameters").hash_or_empty();
  std::vector<std::string> names =
      strings_of(parameters, [](const Hash::Entry& entry) { return entry.key.string_or(); });
  std::ranges::sort(names);
  const size_t omitted = names.size() - std::min(names.size(), kMostParameters);
  names.resize(names.size() - omitted);
  Table table("Parameters", {{"Parameter", "path"}, {"Value"}, {"Source", "tight"}});
  for (const std::string& name : names) {
    const Value value = secrets.stored_parameter(name, parameters.get(name), resource.row.get("tags"));
    table.add(name, {code(name), value_text(value), link(why.with("parameter", name), "Why?")});
  }
  const Html list = table.html("It has no parameters.");
  return omitted > 0 ? list + nothing(markup("And {} more.", omitted)) : list;
}

Html resource_item(const NodeFrame& node, const ShownResource& resource, const Secrets& secrets) {
  const Value& row = resource.row;
  const Url why = node.url("node/why").with("resource", resource.reference);
  Html links = link(why, "Why does the node have it?");
  if (row.get("type") == "Class")
    links += link(nodes_url("class", ascii_lower(row.get("title").string_or())), "Who else has it?");
  const std::string reference = clipped(resource.reference, kLongestReference);
  return markup(
      R"(<li data-key="{}"><details><summary>{}{}{}</summary><div class="inside">{}<p class="fields">{}</p></div></details></li>)",
      reference, code(reference),
      row.get("exported").truthy() ? markup(R"(<span class="tag">exported</span>)") : Html(),
      file_and_line(row.get("file").string_or(), row.get("line").integer_or()), parameter_table(resource, secrets, why),
      links);
}

Html type_chips(const Url& url, const std::vector<ShownResource>& resources) {
  constexpr size_t kMostTypes = 40;
  std::map<std::string, int64_t> counts;
  for (const ShownResource& resource : resources) ++counts[resource.row.get("type").string_or()];
  std::vector<std::pair<std::string, int64_t>> types(counts.begin(), counts.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  types.resize(std::min(types.size(), kMostTypes));
  types.emplace(types.begin(), "", resources.size());
  return chips("Type", vector_of<Choice>(types, [&](const auto& type) {
                 return Choice{
                     markup("{} <b>{}</b>", type.first.empty() ? "all" : type.first, with_commas(type.second)),
                     url.choosing("type", type.first), url.get("type") == type.first};
               }));
}

Page catalog_page(const Visit& visit, bool of_classes) {
  const NodeFrame node(visit);
  const Url& url = visit.url;
  const std::string_view title = of_classes ? "Classes" : "Resources";
  const Array stored = stored_resources(visit.store, node.name());
  if (stored.empty()) return node.page(url.page(), panel(title, nothing("The store has no catalog of this node.")));
  const Secrets secrets(stored);
  const std::string search = url.get("q");
  std::vector<ShownResource> resources;
  for (const Value& row : stored) {
    if ((row.get("type") == "Class") != of_classes) continue;
    if (std::string reference = secrets.reference(row); has_words(reference, search))
      resources.push_back({row, std::move(reference)});
  }
  Html content = search_form(url, of_classes ? "Search classes" : "Search types and titles");
  if (!of_classes) content += type_chips(url, resources);
  if (const std::string type = url.get("type"); !type.empty())
    std::erase_if(resources, [&](const ShownResource& resource) { return resource.row.get("type") != type; });
  const Paging paging(url, resources.size());
  Html items;
  for (const ShownResource& resource : paging.of(resources)) items += resource_item(node, resource, secrets);
  const Html list = items.empty() ? nothing("Nothing matches.") : markup(R"(<ul class="folds">{}</ul>)", items);
  return node.page(url.page(), content + panel(title, list + paging.links(), faint(with_commas(resources.size()))));
}

}  // namespace

Page node_classes_page(const Visit& visit) { return catalog_page(visit, true); }

Page node_resources_page(const Visit& visit) { return catalog_page(visit, false); }

}  // namespace bunraku::console
