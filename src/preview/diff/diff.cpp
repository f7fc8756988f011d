#include "preview/diff/diff.h"

#include <algorithm>

#include "engine/signals.h"
#include "preview/diff/comparison.h"
#include "preview/diff/upgrade_causes.h"
#include "preview/profile_facts.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"

namespace bunraku::preview {
namespace {

/// Nothing stands for the working tree.
using MaybeRevision = std::optional<Revision>;

std::pair<MaybeRevision, MaybeRevision> revisions_to_compare(const Repository& repository,
                                                             const std::vector<std::string>& names) {
  if (names.size() == 2) return {repository.resolve(names[0]), repository.resolve(names[1])};
  const std::string name = names.empty() ? "HEAD" : names[0];
  const size_t dots = name.find("..");
  if (dots == std::string::npos) return {repository.resolve(name), std::nullopt};
  const bool from_fork = name.compare(dots, 3, "...") == 0;
  const auto or_head = [](const std::string& text) { return text.empty() ? "HEAD" : text; };
  const std::string first = or_head(name.substr(0, dots));
  const std::string second = or_head(name.substr(dots + (from_fork ? 3 : 2)));
  return {from_fork ? repository.merge_base(first, second) : repository.resolve(first), repository.resolve(second)};
}

std::string label_of(const MaybeRevision& revision) {
  if (!revision) return "the working tree";
  const std::string brief = revision->commit.substr(0, 7);
  return revision->commit.starts_with(revision->name) ? brief : fmt::format("{} ({})", revision->name, brief);
}

/// For a side of an upgrade of Puppet.
std::string label_with_release(const MaybeRevision& revision, const Settings& settings) {
  const PuppetRelease& release = settings.release();
  return fmt::format("{} on {}", label_of(revision), release_name(release.implementation, release.version));
}

IgnoreRules read_ignore_rules(const Repository& repository, const DiffRequest& request) {
  IgnoreRules rules;
  const std::string own = join_path(repository.root(), kIgnoreFileName);
  if (request.reads_own_rules && path_exists(own)) rules.add_file(own);
  for (const std::string& file : request.ignore_files) rules.add_file(file);
  for (const std::string& rule : request.ignore_rules) rules.add(rule);
  return rules;
}

void install_modules_of(CodeTree& tree, const MaybeRevision& revision) {
  try {
    tree.install_modules();
  } catch (const Error& error) {
    throw tree.relative(error)
        .prefix("cannot install the modules of " + label_of(revision))
        .note(std::string(kInstalledModulesAdvice));
  }
  stop_if_asked();
}

std::vector<std::string> nodes_of(Fleet& fleet, const CodeTree& tree, const MaybeRevision& revision) {
  try {
    return fleet.select();
  } catch (const Error& error) {
    throw revision ? tree.relative(error).prefix("in " + label_of(revision)) : tree.relative(error);
  }
}

FleetDifference with_labels(FleetDifference difference, const CodeTree& tree, std::string old_label,
                            std::string new_label) {
  difference.old_label = std::move(old_label);
  difference.new_label = std::move(new_label);
  for (auto& group : difference.changes) group.change.location.file = tree.relative(group.change.location.file);
  return difference;
}

FleetDifference compare_revisions(const Repository& repository, const Settings& settings, const Options& options,
                                  const DiffRequest& request) {
  const IgnoreRules rules = read_ignore_rules(repository, request);
  const bool is_upgrade = !options.from_compat.empty();
  const auto [old_revision, new_revision] = is_upgrade && request.revisions.empty()
                                                ? std::pair<MaybeRevision, MaybeRevision>()
                                                : revisions_to_compare(repository, request.revisions);
  CodeTree new_tree(repository, new_revision, settings, options);
  Fleet fleet(new_tree, options);
  std::vector<std::string> nodes = nodes_of(fleet, new_tree, new_revision);
  // A node that loses a class is as much concerned as one that gains it.
  const bool selects_on_both = !options.selection.classes.empty();
  if (nodes.empty() && !selects_on_both) throw fleet.none_selected();
  install_modules_of(new_tree, new_revision);
  Side after(new_tree, fleet, nullptr, false);
  std::optional<Sieve> sieve;
  // An upgrade reaches every node.
  if (!options.full && !is_upgrade) sieve.emplace(after, fleet, rules, options);

  const auto meanwhile = [&] {
    if (sieve) sieve->look_ahead(nodes);
  };
  CodeTree old_tree(repository, old_revision, is_upgrade ? with_profile(settings, options.from_compat) : settings,
                    options, meanwhile);
  if (selects_on_both) {
    Fleet old_fleet(old_tree, options);
    for (std::string& node : nodes_of(old_fleet, old_tree, old_revision)) nodes.push_back(std::move(node));
    sort_unique(nodes);
    if (nodes.empty()) throw fleet.none_selected();
  }
  install_modules_of(old_tree, old_revision);
  Side before(old_tree, fleet, nullptr, false);
  if (sieve) sieve->add_old_side(before);
  FleetDifference difference =
      Comparison(before, after, std::move(nodes), rules, false, options, sieve ? &*sieve : nullptr).run();
  if (!is_upgrade) return with_labels(std::move(difference), new_tree, label_of(old_revision), label_of(new_revision));
  find_upgrade_causes(difference, new_tree, fleet, options);
  return with_labels(std::move(difference), new_tree, label_with_release(old_revision, old_tree.settings()),
                     label_with_release(new_revision, settings));
}

FleetDifference compare_with_catalogs(const Repository& repository, const Settings& settings, Options options,
                                      const DiffRequest& request) {
  const IgnoreRules rules = read_ignore_rules(repository, request);
  const SavedCatalogs catalogs(request.catalogs_directory, repository.root());
  options.catalogs_directory = request.catalogs_directory;
  if (options.environment.empty()) options.environment = catalogs.environment();
  const MaybeRevision revision = request.revisions.empty() ? MaybeRevision() : repository.resolve(request.revisions[0]);
  CodeTree tree(repository, revision, settings, options);
  Fleet fleet(tree, options);
  std::vector<std::string> nodes = nodes_of(fleet, tree, revision);
  if (nodes.empty()) throw fleet.none_selected();
  std::vector<std::string> left_out;
  std::set_difference(catalogs.nodes().begin(), catalogs.nodes().end(), nodes.begin(), nodes.end(),
                      std::back_inserter(left_out));
  if (options.selection.empty() && !left_out.empty())
    log::warning("there are catalogs but no facts for " + some_nodes(left_out));
  install_modules_of(tree, revision);
  Side before(tree, fleet, &catalogs, true);
  Side after(tree, fleet, &catalogs, false);
  return with_labels(Comparison(before, after, std::move(nodes), rules, true, options).run(), tree,
                     "the catalogs in " + request.catalogs_directory, label_of(revision));
}

}  // namespace

FleetDifference diff_fleet(const Settings& settings, const Options& options, const DiffRequest& request) {
  const engine::GracefulStop tidy_stop;
  const Repository repository(options.repository);
  return request.catalogs_directory.empty() ? compare_revisions(repository, settings, options, request)
                                            : compare_with_catalogs(repository, settings, options, request);
}

std::vector<std::string> affected_nodes(const Settings& settings, const Options& options, const std::string& revision) {
  // What a reviewer need not see must still reach the node.
  const FleetDifference difference = diff_fleet(settings, options, {.revisions = {revision}, .reads_own_rules = false});
  NodeSet affected = difference.changed_nodes;
  for (const auto& group : difference.failures) {
    if (group.failure.state != Failure::State::Continues)
      affected.insert(affected.end(), group.nodes.begin(), group.nodes.end());
    if (group.failure.state == Failure::State::Starts)
      log::warning(fmt::format("{} will no longer compile: {}", some_nodes(difference.nodes, group.nodes),
                               group.failure.problem.identity()));
  }
  sort_unique(affected);
  return strings_of(affected, [&](uint32_t node) { return difference.nodes[node]; });
}

}  // namespace bunraku::preview
