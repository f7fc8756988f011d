// Who has each class, and the inventory's tree of classes.

#include "classify/storage.h"
#include "console/charts.h"
#include "console/pages/fleet.h"
#include "console/pages/pages.h"
#include "environment/settings.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

bool has_inventory(const Settings& settings) {
  return settings.string("node_terminus") == "inventory" || settings.given_by_flag("inventory");
}

Html classes_top(const Visit& visit, const Html& about) {
  const std::string& page = visit.url.page();
  return heading("Classes", about) +
         tabs("Classes", {{"In catalogs", Url("classes"), page == "classes"},
                          {"The inventory's tree", Url("classes/tree"), page != "classes"}}) +
         search_form(visit.url, "Search classes");
}

/// Each class below those that include it. It shows names alone, since parameters may be secret.
class ClassTree {
 public:
  explicit ClassTree(const std::string& directory) : storage_(inventory::Config::for_directory(directory)) {}

  /// The classes that have the words of `search`, or without a search those that no class includes.
  std::vector<std::string> roots(const std::string& search) {
    std::vector<std::string> names = inventory::names_of(storage_.classes());
    std::ranges::sort(names);
    // To find the roots every file must be parsed.
    const bool finds_roots = search.empty() && names.size() <= kMostParsed;
    StringSet included;
    for (size_t i = 0; finds_roots && i < names.size(); ++i) {
      succeeds([&] {
        for (const inventory::ClassMention& mention : entity(names[i]).classes) included.insert(name_of(mention));
      });
    }
    std::erase_if(names, [&](const std::string& name) { return included.contains(name) || !has_words(name, search); });
    return names;
  }

  /// A class is unfolded once in each root: more would be without end in a cycle.
  Html root(const std::string& name) {
    shown_.clear();
    return item(name, 0);
  }

 private:
  static constexpr size_t kMostParsed = 2000;
  static constexpr size_t kDeepest = 20;
  static constexpr size_t kMostInRoot = 300;

  const inventory::Entity& entity(const std::string& name) { return *storage_.entity(*storage_.find_class(name)); }

  std::string name_of(const inventory::ClassMention& mention) {
    const bool by_manual = mention.by_manual && storage_.find_class(mention.name.as_string()) == nullptr;
    return (by_manual ? mention.by_manual->name : mention.name).string_or();
  }

  Html item(const std::string& name, size_t depth) {
    if (storage_.find_class(name) == nullptr)
      return markup("<li>{} {}</li>", code(name), faint(contains(name, "${") ? "depends on the node" : "has no file"));
    const Html title = link(nodes_url("class", name), name);
    if (depth > kDeepest || shown_.size() > kMostInRoot) return markup("<li>{} {}</li>", title, faint("…"));
    if (!shown_.insert(name).second) return markup("<li>{} {}</li>", title, faint("as above"));
    try {
      return unfolded(title, entity(name), depth);
    } catch (const Error& error) {
      return markup("<li>{} {}</li>", title, badge("failed", error.summary()));
    }
  }

  Html unfolded(Html title, const inventory::Entity& file, size_t depth) {
    for (const inventory::ApplicationMention& application : file.applications)
      title.add(R"(<span class="tag">{}{}</span>)", application.removes ? "~" : "", application.name.as_string());
    Html parents;
    for (const inventory::ClassMention& mention : file.classes) parents += item(name_of(mention), depth + 1);
    return markup("<li>{}{}</li>", title, parents.empty() ? parents : markup("<ul>{}</ul>", parents));
  }

  inventory::Storage storage_;
  StringSet shown_;
};

}  // namespace

Page classes_page(const Visit& visit) {
  const int64_t fleet = std::ssize(visit.store.node_names());
  if (fleet == 0) return empty_store_page(visit, "Classes");
  std::vector<std::pair<std::string, int64_t>> classes;
  const std::string search = visit.url.get("q");
  for (const Value& row :
       visit.store.answer(R"(resources[title, count()] { type = "Class" group by title })").array_or_empty()) {
    const std::string name = ascii_lower(row.get("title").string_or());
    // Every catalog has these two.
    if (name != "main" && name != "settings" && has_words(name, search))
      classes.emplace_back(name, row.get("count").integer_or());
  }
  std::ranges::sort(classes);
  const Paging paging(visit.url, classes.size(), 200);
  const auto as_bar = [&](const auto& one) {
    const auto& [name, count] = one;
    return Bar{name, link(nodes_url("class", name), name), static_cast<double>(count), with_commas(count),
               percentage(count, fleet)};
  };
  const Html chart = classes.empty() ? nothing(search.empty() ? "No stored catalog has a class." : "Nothing matches.")
                                     : bar_chart(vector_of<Bar>(paging.of(classes), as_bar), fleet);
  const Html body = classes_top(visit, "How many nodes have each in their last catalog") +
                    panel("Nodes by class", chart + paging.links(), faint(how_many(classes.size(), "class")));
  return {.title = "Classes", .body = body, .refresh_seconds = 60};
}

Page class_tree_page(const Visit& visit) {
  constexpr size_t kRootsOnPage = 30;
  Html content =
      nothing(markup("This site has no inventory. Set <code>node_terminus = inventory</code>, or start the "
                     "console with <code>--inventory DIRECTORY</code>."));
  if (has_inventory(visit.settings)) {
    ClassTree tree(visit.settings.string("inventory"));
    const std::vector<std::string> roots = tree.roots(visit.url.get("q"));
    const Paging paging(visit.url, roots.size(), kRootsOnPage);
    Html items;
    for (const std::string& name : paging.of(roots)) items += tree.root(name);
    content =
        items.empty() ? nothing("No class matches.") : markup(R"(<ul class="tree">{}</ul>{})", items, paging.links());
  }
  const Html body = classes_top(visit, "Below each class are those that it includes, and beside it its applications") +
                    panel("Tree", content);
  return {.title = "Classes", .body = body, .refresh_seconds = 60};
}

}  // namespace bunraku::console
