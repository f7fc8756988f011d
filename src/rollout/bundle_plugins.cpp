// The modules' plugins. Ruby can load anything, so every module's `lib` goes, as in plugin sync. A node keeps no copy
// between runs, so the parts that only a compiler uses are left out.

#include <algorithm>

#include "catalog/catalog.h"
#include "engine/late_parameters.h"
#include "environment/environment.h"
#include "rollout/bundle.h"

namespace bunraku::rollout {
namespace {

engine::TreeOptions whole_tree() {
  return {.links = {.follow_last = true, .trusted = true}, .ignore = {".git", ".svn", ".hg"}, .most_files = -1};
}

/// In the order in which Ruby would search them, less what is below the directories `left_out`.
void add_libraries(Bundle& bundle, const Environment& environment, std::vector<std::string_view> left_out) {
  left_out.insert(left_out.end(), {"puppet/reports/", "puppet/indirector/"});
  for (const std::string& library : environment.library_directories()) {
    for (const engine::TreeEntry& entry : engine::list_tree(library, whole_tree())) {
      const std::string& path = entry.relative_path;
      const auto holds = [&](std::string_view directory) { return (path + "/").starts_with(directory); };
      if (std::ranges::any_of(left_out, holds)) continue;
      bundle.add(join_path(kBundleLibraries, path), join_path(library, path), entry.status);
    }
  }
}

}  // namespace

void add_plugins(Bundle& bundle, const Environment& environment, bool with_custom_facts) {
  for (const Module* module : environment.modules()) {
    bundle.add_tree(std::string(kBundleFacts), module->path() + "/facts.d", whole_tree());
  }
  std::vector<std::string_view> left_out{"puppet/functions/", "puppet/parser/"};
  if (!with_custom_facts) left_out.emplace_back("facter/");
  add_libraries(bundle, environment, std::move(left_out));
}

void add_deferred_functions(Bundle& bundle, const Environment& environment, const Catalog& catalog) {
  const auto is_deferred = [](const CatalogParameter& parameter) { return engine::holds_deferred(parameter.value); };
  const auto has_deferred = [&](const CatalogResource& resource) {
    return std::ranges::any_of(resource.parameters, is_deferred);
  };
  // A function may call any other, and so may a deferred template.
  if (std::ranges::any_of(catalog.resources, has_deferred)) add_libraries(bundle, environment, {"facter/"});
}

bool has_own_custom_facts(const Environment& environment) {
  const std::string vendored = environment.settings().string("vendormoduledir");
  return std::ranges::any_of(environment.library_directories(), [&](const std::string& library) {
    return is_directory(library + "/facter") && parent_path(parent_path(library)) != vendored;
  });
}

}  // namespace bunraku::rollout
