#include "preview/check/os/trials.h"

#include <map>

#include "deploy/fixtures.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

/// Whether `name` matches one of the globs, if any are given, and none of those that start with `!`.
bool is_chosen(std::string_view name, const std::vector<std::string>& globs) {
  bool has_choice = false;
  bool matches = false;
  for (const std::string& glob : globs) {
    const bool found = glob_matches(ascii_lower(without_prefix(glob, "!")), ascii_lower(name));
    if (glob.starts_with('!') && found) return false;
    has_choice = has_choice || !glob.starts_with('!');
    matches = matches || found;
  }
  return matches || !has_choice;
}

bool names_any(const std::vector<std::string>& globs) {
  return std::ranges::any_of(globs, [](const std::string& glob) { return !glob.starts_with('!'); });
}

/// A misspelt name would otherwise go unnoticed beside a right one.
void require_matches(const std::vector<std::string>& globs, std::vector<std::string> names, std::string_view kind) {
  sort_unique(names);
  for (const std::string& glob : globs) {
    if (glob.starts_with('!') || std::ranges::any_of(names, [&](const auto& name) { return is_chosen(name, {glob}); }))
      continue;
    Error error("no-trials", "no {} matches '{}'", kind, glob);
    throw kind == "system" ? error.note("the systems are " + join(names, ", ")) : error.suggest(glob, names);
  }
}

/// Adds the module's classes for whose name and file `wanted` holds.
void add_classes(Loader& names, const Module& module, std::vector<std::string>& classes,
                 FunctionRef<bool(const std::string&, const std::string&)> wanted) {
  const std::string directory = module.path() + "/manifests/";
  for (const std::string& path : files_ending(module.path() + "/manifests", {".pp"})) {
    const std::string inner = replace_all(without_suffix(without_prefix(path, directory), ".pp"), "/", "::");
    const std::string name = inner == "init" ? module.name() : fmt::format("{}::{}", module.name(), inner);
    if (!wanted(name, path)) continue;
    // A file that does not load is for the compile to report.
    bool is_class = true;
    succeeds([&] { is_class = names.find_class(name) != nullptr; });
    if (is_class) classes.push_back(name);
  }
}

bool is_private_class(const std::string& path) {
  return Regex::get(R"(^\s*#\s*@api\s+private|^\s*assert_private\b)").matches(utf8::scrub(read_file(path)));
}

/// The nearest of `classes` whose name holds this one's: "a" for "a::b::c". Empty if there is none.
std::string enclosing_class(std::string name, const std::vector<std::string>& classes) {
  for (size_t end = name.rfind("::"); end != std::string::npos; end = name.rfind("::")) {
    name.resize(end);
    if (contains(classes, name)) return name;
  }
  return "";
}

Fleet::Assumed assumed_node(const System& system, const std::vector<std::string>& classes) {
  Fleet::Assumed node{.certname = system.certname, .facts = system.facts, .trusted = system.trusted()};
  for (const std::string& name : classes) node.classification.classes.push_back({name});
  return node;
}

std::string trial_name(std::string_view system, std::string_view class_name) {
  return fmt::format("{}/{}", system, class_name);
}

}  // namespace

Trials::Trials(const Repository& repository, TrialRequest request)
    : root_(repository.root()), request_(std::move(request)) {
  const auto has = [&](std::string_view name) { return path_exists(join_path(root_, name)); };
  if (request_.onceover) {
    if (!request_.onceover->empty()) onceover_.emplace(absolute_path(*request_.onceover), root_);
  } else if (has("spec/onceover.yaml")) {
    onceover_.emplace(join_path(root_, "spec/onceover.yaml"), root_);
  }
  if (!has("metadata.json")) return;
  metadata_ = read_json_file(join_path(root_, "metadata.json"));
  if (is_control_repository(root_)) return;
  module_ = own_module_name(root_);
  if (!is_module_name(module_))
    throw Error("metadata-name", "'{}' cannot be a module's name", module_)
        .at(location_at_line(root_ + "/metadata.json", 1));
}

void Trials::configure(Settings& settings, Options& options) const {
  // The cache knows real nodes only.
  options.full = true;
  if (onceover_) onceover_->configure(settings);
  if (module_.empty()) return;
  options.module = module_;
  if (settings.given_by_flag("modulepath")) return;
  const std::vector<std::string> path =
      options.installed_modules ? std::vector{root_ + "/spec/fixtures/modules"} : prepare_fixtures(settings, root_);
  settings.set("modulepath", join(path, ":") + ":$vendormoduledir");
}

MainManifest Trials::main_manifest(const CodeTree& tree) const {
  return onceover_ ? onceover_->main_manifest(tree.root()) : MainManifest{.matches_nodes = false};
}

std::vector<System> Trials::choose_systems(const Environment& environment, const Site& site, Findings& findings) const {
  std::vector<System> systems = model_systems(environment.settings(), root_);
  require_matches(request_.systems, strings_of(systems, &System::name), "system");
  if (!names_any(request_.systems)) {
    Value metadata = metadata_;
    for (const std::string_view name : {"role", "roles", "profile", "profiles"}) {
      const Module* module =
          metadata.get("operatingsystem_support").is_array() ? nullptr : environment.find_module(name);
      if (module != nullptr && contains(site.modules(), module->path())) metadata = module->metadata();
    }
    SupportedSystems supported = supported_systems(metadata, systems);
    const std::string lacking = join(supported.without_facts, ", ");
    if (supported.found.empty()) {
      throw Error("no-trials", "{}",
                  lacking.empty() ? "no metadata.json says which systems are supported"
                                  : "there are no facts for any supported system: " + lacking)
          .note("name some of these after --os, or '*' for all: " + join(strings_of(systems, &System::name), ", "));
    }
    if (!lacking.empty()) findings.gaps.push_back({"no-fact-set", lacking + ": supported, but there are no facts"});
    systems = std::move(supported.found);
  }
  std::erase_if(systems, [&](const System& system) { return !is_chosen(system.name, request_.systems); });
  return systems;
}

/// All that may be chosen: a module's public classes, a site's roles, or with `--class` any of the repository's.
std::vector<std::string> Trials::choose_classes(Loader& names, const Site& site) const {
  const bool by_name = names_any(request_.classes);
  const auto is_wanted = [&](const std::string& name, const std::string& path) {
    if (by_name && is_chosen(name, request_.classes)) return true;
    return module_.empty() ? !by_name && Regex::get(R"((\A|::|_)roles?::)").matches(name) : !is_private_class(path);
  };
  std::vector<std::string> classes;
  for (const Module* module : names.environment().modules()) {
    if (contains(site.modules(), module->path())) add_classes(names, *module, classes, is_wanted);
  }
  require_matches(request_.classes, classes, "class");
  if (classes.empty()) {
    throw Error("no-trials", "there are no {}",
                module_.empty() ? "classes with names such as role::web" : "public classes")
        .note("choose classes with --class GLOB");
  }
  return classes;
}

void Trials::plan_onceover(const Onceover& onceover, Loader& names, Fleet& fleet, Findings& findings) const {
  const auto find_classes = [&](const Regex& pattern) {
    std::vector<std::string> classes;
    for (const Module* module : names.environment().modules())
      add_classes(names, *module, classes, [&](const auto& name, const auto&) { return pattern.matches(name); });
    return classes;
  };
  const TestMatrix matrix = onceover.matrix(find_classes, findings);
  require_matches(request_.systems, strings_of(matrix, [](const auto& pair) { return pair.first; }), "system");
  require_matches(request_.classes, strings_of(matrix, [](const auto& pair) { return pair.second; }), "class");
  const std::vector<System> models = model_systems(names.environment().settings(), root_);
  StringMap<std::optional<System>> nodes;
  for (const auto& pair : matrix) {
    if (!is_chosen(pair.first, request_.systems) || !is_chosen(pair.second, request_.classes)) continue;
    const auto [entry, is_new] = nodes.try_emplace(pair.first);
    std::optional<System>& system = entry->second;
    if (is_new) findings.attempt([&] { system = onceover.node(pair.first, models); });
    if (!system) continue;
    Fleet::Assumed node = assumed_node(*system, {pair.second});
    node.classification.parameters = onceover.variables(pair.first, pair.second);
    fleet.assume(findings.nodes.emplace_back(trial_name(pair.first, pair.second)), std::move(node));
  }
}

void Trials::plan(Loader& names, const Site& site, Fleet& fleet, Findings& findings) {
  if (onceover_) {
    plan_onceover(*onceover_, names, fleet, findings);
  } else {
    const std::vector<System> systems = choose_systems(names.environment(), site, findings);
    const std::vector<std::string> classes = choose_classes(names, site);
    system_count_ = systems.size();
    for (const std::string& class_name : classes) {
      if (!is_chosen(class_name, request_.classes)) continue;
      const std::string outer = module_.empty() ? "" : enclosing_class(class_name, classes);
      for (const System& system : systems) {
        const std::string& name = findings.nodes.emplace_back(trial_name(system.name, class_name));
        Fleet::Assumed node = assumed_node(system, {class_name});
        // Many a class of a module needs the main one to have been declared.
        if (!outer.empty())
          fleet.assume(node.fallback = name + " after " + outer, assumed_node(system, {outer, class_name}));
        fleet.assume(name, std::move(node));
      }
    }
  }
  std::ranges::sort(findings.nodes);
  if (findings.nodes.empty()) throw Error("no-trials", "there is no class to compile on any system");
}

void Trials::excuse_required_parameters(Findings& findings) const {
  if (module_.empty()) return;
  const auto class_of = [&](uint32_t node) { return findings.nodes[node].substr(findings.nodes[node].find('/') + 1); };
  std::vector<std::string> excused;
  std::vector<Finding> kept;
  for (Finding& finding : findings.all) {
    if (finding.problem.name == "missing-parameter" && finding.problem.message.starts_with("Class[") &&
        !finding.nodes.empty()) {
      std::map<std::string, size_t> failures;
      for (const uint32_t node : finding.nodes) ++failures[class_of(node)];
      std::erase_if(finding.nodes, [&](uint32_t node) { return failures[class_of(node)] == system_count_; });
      for (const auto& [name, count] : failures) {
        if (count == system_count_) excused.push_back(name);
      }
      if (finding.nodes.empty()) continue;
    }
    kept.push_back(std::move(finding));
  }
  findings.all = std::move(kept);
  sort_unique(excused);
  if (!excused.empty())
    findings.gaps.push_back({"required-parameters", "the classes that need a parameter: " + join(excused, ", ")});
}

}  // namespace bunraku::preview
