#include "preview/check/check.h"

#include "deploy/pinned_modules.h"
#include "deploy/puppetfile.h"
#include "engine/signals.h"
#include "environment/environment_path.h"
#include "preview/check/dormant_ruby.h"
#include "preview/check/node_checks.h"
#include "preview/check/os/trials.h"
#include "preview/check/ruby_checks.h"
#include "support/files.h"
#include "support/text.h"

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
}

/// False if the checkout evidently lacks modules that the server has.
bool has_all_modules(const CodeTree& tree, const Environment& environment, const Options& options) {
  const std::string puppetfile = join_path(tree.root(), "Puppetfile");
  const bool has_puppetfile = path_exists(puppetfile);
  if (has_puppetfile && options.installed_modules) {
    for (const DeclaredModule& module : read_puppetfile({puppetfile, tree.root()}).modules) {
      if (environment.find_module(module.name) == nullptr) return false;
    }
  }
  for (const std::string& directory : comma_list(environment_conf_value(tree.root(), "modulepath"), ":")) {
    // A Puppetfile with no modules leaves its directory absent.
    if (directory.find_first_of("$*?[{") != std::string::npos || (has_puppetfile && directory == "modules")) continue;
    if (modules_in(absolute_path(directory, tree.root())).empty()) return false;
  }
  return true;
}

void note_gaps(const Survey& survey, const OpenNames& open, const Usage& usage, bool has_modules, bool has_trials,
               Findings& findings) {
  const auto note = [&](bool applies, const char* kind, std::string message) {
    if (applies) findings.gaps.push_back({kind, std::move(message)});
  };
  const bool has_nodes = !findings.nodes.empty();
  note(!has_modules, "no-modules", "all that needs the Puppetfile's modules, since they are not installed");
  note(!survey.has_main, "no-main-manifest", "names, since the main manifest has an error");
  note(has_modules && !has_nodes && !has_trials, "no-facts",
       "values, dependency cycles and unused classes, since no node has facts: name a directory of them with --facts "
       "DIR");
  note(has_nodes && !usage.covers_fleet && !has_trials, "some-nodes",
       "the nodes that are not selected, and so unused classes");
  note(usage.failed_nodes > 0, "failed-nodes",
       fmt::format("the code of {} past the first error", counted(usage.failed_nodes, "node")));
  note(usage.unmatched_definitions > 0, "unmatched-nodes",
       fmt::format("{} that no node with facts matches", counted(usage.unmatched_definitions, "node definition")));
  note(!has_nodes && open.computed > 0, "computed-names",
       fmt::format("{} that the code computes", counted(open.computed, "name")));
  note(!has_nodes && open.guarded > 0, "guarded-names",
       fmt::format("the names in {} for an absent module or a version", counted(open.guarded, "test")));
  note(open.elsewhere > 0, "absent-modules",
       fmt::format("{} that a module which is not here may define", counted(open.elsewhere, "name")));
  note(survey.backend_file_count > 0, "backend-files",
       fmt::format("the keys and values of {} that only a backend in Ruby reads",
                   counted(survey.backend_file_count, "data file")));
}

void report_unused(const CodeTree& tree, Loader& names, const Site& site, Survey& survey, Usage& usage,
                   Findings& findings) {
  for (const auto& [name, file, line] : usage.inventory_keys)
    survey.keys.push_back({name, location_at_line(file, static_cast<int>(line))});
  const auto is_unmatched = [&](const std::vector<std::string>& hosts) {
    return std::ranges::none_of(hosts, [&](const std::string& host) { return usage.node_definitions.contains(host); });
  };
  if (usage.covers_fleet) usage.unmatched_definitions = std::ranges::count_if(survey.node_definitions, is_unmatched);
  if (!usage.is_whole() && !survey.keys.empty()) survey_installed_modules(names, site, survey);
  report_unread_keys(names, survey, usage, findings);
  report_unread_files(tree, survey, usage, findings);
  report_unused_classes(survey, usage, findings);
}

void check_environment(const CodeTree& tree, bool has_modules, const Options& options, Trials* trials,
                       Findings& findings) {
  const PathMap::Use own_paths(&tree.paths());
  LoadedEnvironment code(tree.settings(), tree.settings().string("environment"));
  const Environment& environment = code.environment();
  const Site site(tree, environment);
  Fleet fleet(tree, options);
  Classifier classifier(tree.settings(), &fleet);
  // Without its modules every node would fail, and say nothing new.
  if (has_modules && trials == nullptr) select_nodes(fleet, options, findings);
  if (trials != nullptr) fleet.main_manifest = trials->main_manifest(tree);

  log::show_progress("Reading the files");
  DormantRuby no_ruby;
  Loader names(environment, no_ruby, fleet.main_manifest);
  Survey survey;
  OpenNames open;
  {
    const std::vector<std::string> files = code_files(environment, site);
    RubyChecks ruby_checks(tree, code, options, files);
    survey_code(names, files, site, survey, findings);
    survey_data(environment, site, classifier.inventory(), survey, findings);
    const WarningTrap others_warnings(site);
    if (has_modules && survey.has_main) {
      const bool is_complete = empty_on_error<bool>([&] { return has_all_modules(tree, environment, options); });
      open = check_literal_names(names, is_complete, survey, findings);
    }
    if (has_modules && survey.has_main && trials != nullptr)
      findings.attempt([&] { trials->plan(names, site, fleet, findings); });
    ruby_checks.check_attributes(std::move(open.attributes));
    ruby_checks.finish(findings);
  }

  findings.begin_compiles();
  Usage usage = check_nodes(tree, fleet, site, options, findings);
  const WarningTrap others_warnings(site);
  if (has_modules) report_unused(tree, names, site, survey, usage, findings);
  // A fact set lacks the site's own facts.
  if (trials == nullptr) report_unset_variables(environment.settings(), survey, usage, findings);
  note_gaps(survey, open, usage, has_modules, trials != nullptr, findings);
  findings.covers_files = has_modules && survey.has_main;
  findings.covers_fleet = usage.covers_fleet;
}

}  // namespace

CheckReport check_repository(Settings settings, Options options, const BaselineRequest& request,
                             const std::optional<TrialRequest>& trial_request) {
  const engine::GracefulStop tidy_stop;
  Baseline baseline(request.path);
  if (!request.path.empty() && !(request.update && trim(read_file_if_present(request.path).value_or("")).empty()))
    baseline.read();
  const Repository repository(options.repository);
  std::optional<Trials> trials;
  if (trial_request) trials.emplace(repository, *trial_request).configure(settings, options);
  CodeTree tree(repository, std::nullopt, settings, options);
  CheckReport report{Findings(tree)};
  Findings& findings = report.findings;
  const bool has_modules = check_and_install_modules(tree, findings);
  if (!findings.attempt([&] { check_environment(tree, has_modules, options, trials ? &*trials : nullptr, findings); }))
    findings.gaps.push_back({"cut-short", "the rest, since an error cut the check short"});
  stop_if_asked();
  if (trials) trials->excuse_required_parameters(findings);
  findings.conclude();
  if (request.update) baseline.update(findings);
  if (!request.path.empty()) report.baseline = baseline.sift(findings);
  return report;
}

}  // namespace bunraku::preview
