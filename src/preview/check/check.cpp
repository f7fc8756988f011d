#include "preview/check/check.h"

#include "deploy/pinned_modules.h"
#include "engine/signals.h"
#include "preview/check/node_checks.h"
#include "preview/check/survey.h"
#include "support/files.h"

namespace bunraku::preview {
namespace {

/// Whether the modules are installed.
bool check_and_install_modules(CodeTree& tree, Findings& findings) {
  const std::string puppetfile = join_path(tree.root(), "Puppetfile");
  if (!path_exists(puppetfile)) return true;
  ++findings.file_count;
  const std::vector<Error> errors = check_puppetfile(puppetfile, &tree.paths());
  for (const Error& error : errors) findings.add(Severity::Error, error);
  return errors.empty() && findings.attempt([&] {
    try {
      tree.install_modules();
    } catch (Error& error) {
      throw error.at(location_at_line(puppetfile, 1)).note(std::string(kInstalledModulesAdvice));
    }
  });
}

void select_nodes(Fleet& fleet, const Options& options, Findings& findings) {
  if (!findings.attempt([&] { findings.nodes = fleet.select(); }) || !findings.nodes.empty()) return;
  if (!options.selection.empty() || !options.facts_directory.empty()) throw fleet.none_selected();
  log::warning("no node is compiled, because the store has no facts: name a directory of them with --facts DIR");
}

void check_environment(const CodeTree& tree, bool has_modules, const Options& options, Findings& findings) {
  const PathMap::Use own_paths(&tree.paths());
  LoadedEnvironment code(tree.settings(), tree.settings().string("environment"));
  const Site site(tree, code.environment());
  Fleet fleet(tree, options);
  Classifier classifier(tree.settings(), &fleet);
  // Without its modules every node would fail, and say nothing new.
  if (has_modules) select_nodes(fleet, options, findings);

  Survey survey;
  log::show_progress("Reading the files");
  survey_code(code, site, survey, findings);
  survey_data(code.environment(), site, classifier.inventory(), survey, findings);
  check_ruby_files(tree, options, survey, findings);
  const Usage usage = check_nodes(tree, fleet, site, options, findings);
  for (const auto& [name, file, line] : usage.inventory_keys)
    survey.keys.push_back({name, location_at_line(file, static_cast<int>(line))});
  const WarningTrap others_warnings(site);
  if (has_modules) report_unread_keys(code.loader(), survey, usage, findings);
  report_unused_classes(survey, usage, findings);
}

}  // namespace

Findings check_repository(const Settings& settings, const Options& options) {
  const engine::GracefulStop tidy_stop;
  const Repository repository(options.repository);
  CodeTree tree(repository, std::nullopt, settings, options);
  Findings findings(tree);
  const bool has_modules = check_and_install_modules(tree, findings);
  findings.attempt([&] { check_environment(tree, has_modules, options, findings); });
  stop_if_asked();
  findings.sort();
  return findings;
}

}  // namespace bunraku::preview
