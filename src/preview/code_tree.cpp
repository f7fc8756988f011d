#include "preview/code_tree.h"

#include <unistd.h>

#include "deploy/pinned_modules.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// The settings that may name something in the control repository.
constexpr std::string_view kSettingsIntoCode[] = {"basemodulepath",   "default_manifest", "external_nodes",
                                                  "fileserverconfig", "hiera_config",     "inventory",
                                                  "manifest",         "modulepath"};

/// Turns a link to a directory into a directory of links, which can be changed without changing the original.
void unfold_link(const std::string& path) {
  const std::string target = is_symbolic_link(path) ? real_path_of(path).value_or("") : "";
  if (is_symbolic_link(path)) remove_tree(path);
  make_directories(path);
  for (const std::string& name : target.empty() ? std::vector<std::string>() : list_directory(target))
    make_symbolic_link(join_path(target, name), join_path(path, name));
}

}  // namespace

CodeTree::CodeTree(const Repository& repository, const std::optional<Revision>& revision, const Settings& settings,
                   const Options& options, const Repository::Meanwhile& meanwhile)
    : repository_(repository),
      top_(repository.top()),
      root_(repository.root()),
      settings_(settings),
      paths_(top_, top_) {
  if (!options.module.empty()) surround_module(options.module);
  const auto has_pins = [&] { return !options.installed_modules && path_exists(join_path(root_, "Puppetfile")); };
  if (revision || has_pins()) {
    // Under its own path, of which a template may print a part.
    top_ = scratch_ / "code" + repository.top();
    root_ = top_ + repository.root().substr(repository.top().size());
    branch_ = revision ? revision->branch : repository.current_branch();
    make_parent_directories(top_);
    if (revision) {
      repository.export_commit(revision->commit, top_, meanwhile);
      make_directories(root_);
      link_ignored_files();
    } else {
      make_symbolic_link(repository.top(), top_);
    }
    // Last, since git would write through a link that had the name of its index.
    link_neighbours();
  }
  has_pins_ = has_pins();
  map_paths(options);
  move_settings();
  list_stand_ins();
}

void CodeTree::surround_module(const std::string& name) {
  root_ = scratch_ / "environment";
  make_directories(root_ + "/site");
  make_symbolic_link(repository_.root(), join_path(root_ + "/site", name));
  std::vector<std::string> module_path = settings_.list("modulepath");
  module_path.insert(module_path.begin(), root_ + "/site");
  settings_.set("modulepath", join(module_path, ":"));
  stand_ins_.emplace_back(join_path(root_ + "/site", name), repository_.root());
  stand_ins_.emplace_back(root_ + "/site", repository_.root());
  stand_ins_.emplace_back(root_, repository_.root());
}

/// Keys, and modules that were installed by hand, belong to no revision and so to both sides.
void CodeTree::link_ignored_files() const {
  for (const std::string& path : repository_.ignored_paths()) {
    const std::string here = join_path(top_, path);
    const std::string directory(parent_path(here));
    const size_t slash = path.rfind('/');
    if (entry_exists(here) || real_path_of(directory) != directory) continue;
    if (slash == std::string::npos || !repository_.is_ignored(std::string_view(path).substr(0, slash)))
      make_symbolic_link(join_path(repository_.top(), path), here);
  }
}

/// A module path, a data directory or a link may lead out of the repository, as `../../modules` does. So each directory
/// above the tree has links to all else that is in the real one.
void CodeTree::link_neighbours() const {
  const std::string mirror = scratch_ / "code";
  for (std::string inner = repository_.top(); inner != "/"; inner = parent_path(inner)) {
    const std::string directory(parent_path(inner));
    if (access(directory.c_str(), R_OK) != 0) continue;
    for (const std::string& name : list_directory(directory)) {
      if (const std::string path = join_path(directory, name); path != inner) make_symbolic_link(path, mirror + path);
    }
  }
}

void CodeTree::map_paths(const Options& options) {
  if (!options.environment.empty()) settings_.set("environment", options.environment);
  const std::string name = settings_.string("environment");
  if (!consists_of(name, is_word))
    throw Error("environment-name", "'{}' cannot be an environment's name: use letters, digits and underscores", name);
  paths_ = PathMap(repository_.top(), top_);
  // A server's settings and its global hiera.yaml name the deployed copy of this same code.
  for (const std::string& directory : settings_.list("environmentpath"))
    paths_.add_alias(join_path(directory, name), repository_.root());
  // Both sides are compiled for the same nodes, wherever those are kept.
  for (const std::string& path : {options.facts_directory, options.catalogs_directory, settings_.string("store")})
    paths_.exempt(path);
  // TMPDIR may be in the checkout.
  if (const std::string scratch = scratch_ / ""; scratch.starts_with(repository_.top() + "/"))
    paths_.exempt(parent_path(scratch));
}

bool CodeTree::holds(const std::string& path) const {
  const std::string moved = paths_.moved(path);
  return (moved + "/").starts_with(top_ + "/") &&
         !repository_.is_ignored(without_prefix(std::string_view(moved).substr(top_.size()), "/"));
}

void CodeTree::move_settings() {
  const std::string name = settings_.string("environment");
  for (const std::string_view setting : kSettingsIntoCode) {
    if (!settings_.given(setting)) continue;
    const std::string text = settings_.string(setting);
    const std::string moved = paths_.moved_within(text);
    // The flags of these two would override environment.conf.
    const bool yields = (setting == "manifest" || setting == "modulepath") && !settings_.given_by_flag(setting);
    if (moved != text && !yields) settings_.set(setting, moved);
  }
  const bool own_inventory = !settings_.given("inventory") && is_directory(join_path(root_, "inventory/nodes"));
  if (own_inventory) settings_.set("inventory", join_path(root_, "inventory"));
  if (settings_.given("inventory") && !settings_.given("node_terminus") && is_directory(settings_.string("inventory")))
    settings_.set("node_terminus", "inventory");

  make_directories(scratch_ / "environments");
  make_symbolic_link(root_, join_path(scratch_ / "environments", name));
  settings_.set("environmentpath", scratch_ / "environments");
  settings_.set("versioned_environment_dirs", "true");
  // A catalog's version is not compared, and the usual script needs a deployed tree.
  settings_.set("config_version", "");
}

void CodeTree::install_modules() {
  if (!has_pins_) return;
  log::show_progress("Installing the Puppetfile's modules");
  const std::string fetched = scratch_ / "fetched";
  make_directories(fetched);
  for (const std::string& directory : install_pinned_modules(settings_, root_, fetched, branch_, &paths_)) {
    const std::string path = root_ + directory.substr(fetched.size());
    adopt_modules(directory, std::string_view(path).substr(top_.size()));
  }
}

void CodeTree::install_modules_or_advise() {
  try {
    install_modules();
  } catch (const Error& error) {
    throw relative(error).note(std::string(kInstalledModulesAdvice));
  }
}

/// `path` is from the top, and starts with a slash unless it is empty.
void CodeTree::make_own_directory(std::string_view path) const {
  std::string directory = top_;
  unfold_link(directory);
  for (const std::string_view name : split(without_prefix(path, "/"), "/"))
    unfold_link(directory = join_path(directory, name));
}

/// As after a deploy: what an earlier one left in the checkout goes, and the repository's own modules stay.
void CodeTree::adopt_modules(const std::string& fetched, std::string_view path) {
  make_own_directory(path);
  const std::string directory = top_ + std::string(path);
  const auto from_top = [&](std::string_view name) { return join_path(without_prefix(path, "/"), name); };
  for (const std::string& name : directory == root_ ? std::vector<std::string>() : list_directory(directory)) {
    if (is_symbolic_link(join_path(directory, name)) && repository_.is_ignored(from_top(name)))
      remove_tree(join_path(directory, name));
  }
  for (const std::string& name : list_directory(fetched)) {
    const std::string module = join_path(directory, name);
    if (name.starts_with('.') || (!is_symbolic_link(module) && entry_exists(module))) continue;
    if (entry_exists(module) && repository_.is_tracked(from_top(name))) continue;
    remove_tree(module);
    move_entry(join_path(fetched, name), module);
    pinned_.insert(module);
  }
}

void CodeTree::list_stand_ins() {
  stand_ins_.emplace_back(scratch_ / "environments/" + settings_.string("environment"), repository_.root());
  stand_ins_.emplace_back(scratch_ / "environments", parent_path(repository_.root()));
  if (top_ != repository_.top()) stand_ins_.emplace_back(scratch_ / "code", "");
}

std::string CodeTree::portable(std::string_view path) const {
  std::string real = path.starts_with('/') ? std::string(path) : join_path(absolute_path("."), path);
  if (const auto* pair = find_where(stand_ins_, [&](const auto& one) { return is_within(real, one.first); }))
    real.replace(0, pair->first.size(), pair->second);
  if (is_within(real, repository_.top())) return real.replace(0, repository_.top().size(), ".");
  return real.empty() ? "/" : real;
}

std::string CodeTree::from_portable(std::string_view path) const {
  return path.starts_with('.') ? repository_.top() + std::string(path.substr(1)) : std::string(path);
}

Error CodeTree::relative(const Error& error) const { return {"in-code-tree", "{}", relative(error.render())}; }

std::string CodeTree::relative(std::string_view text) const {
  std::string shortened(text);
  for (const auto& [from, to] : stand_ins()) shortened = replace_all(shortened, from, to);
  return replace_all(shortened, repository_.root() + "/", "");
}

}  // namespace bunraku::preview
