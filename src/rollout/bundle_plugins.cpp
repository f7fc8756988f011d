// The modules' plugins. Ruby can load anything, so a node gets what plugin sync would give it.

#include <fmt/core.h>

#include <algorithm>

#include "environment/module_listing.h"
#include "environment/served_paths.h"
#include "rollout/bundle.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

/// Adds a module's `lib` or `facts.d`, less the paths in the bundle that are within one of `left_out`.
void add_directory(Bundle& bundle, const std::string& source, const engine::TreeOptions& options, ServedPaths& served,
                   std::vector<std::string> left_out) {
  const std::optional<std::string> top = real_path_of(source);
  const bool top_is_served = top && served.holds(*top);
  for (const engine::TreeEntry& entry : engine::list_tree(source, options)) {
    const std::string path = join_path(base_name(source), entry.relative_path);
    if (std::ranges::any_of(left_out, [&](const std::string& other) { return is_within(path, other); })) continue;
    const std::string file = join_path(source, entry.relative_path);
    const std::optional<std::string> real = real_path_of(file);
    if (real && ((top_is_served && is_within(*real, *top)) || served.holds(*real))) {
      bundle.add(path, file, entry.status);
    } else {
      log::warning(fmt::format("not sending {}: a link leads nowhere, or to something that is not served", file));
      left_out.push_back(path);
    }
  }
}

}  // namespace

void add_plugins(Bundle& bundle, const Environment& environment, bool with_custom_facts) {
  engine::TreeOptions options{.links = {.follow_last = true, .trusted = true}, .most_files = -1};
  const std::string ignored = environment.settings().string("pluginsignore");
  for (const std::string_view pattern : split(ignored, " ")) options.ignore.emplace_back(pattern);
  // A node keeps no copy between runs, so what only a server uses is left out.
  std::vector<std::string> left_out{"lib/puppet/reports", "lib/puppet/indirector"};
  if (!with_custom_facts) left_out.emplace_back("lib/facter");
  ServedPaths served(environment);
  for (const Module& module : synced_modules(environment)) {
    for (const std::string_view directory : {kBundleFacts, kBundleLibraries}) {
      add_directory(bundle, join_path(module.path(), directory), options, served, left_out);
    }
  }
}

bool has_own_custom_facts(const Environment& environment) {
  return std::ranges::any_of(environment.modules(), [&](const Module* module) {
    return is_directory(module->path() + "/lib/facter") && !is_vendored(*module, environment.settings());
  });
}

}  // namespace bunraku::rollout
