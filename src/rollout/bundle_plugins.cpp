// Which modules' Ruby a node needs. Ruby can load anything, so a module's `lib` goes whole, less the parts that only a
// compiler uses, and so do those of the modules that it names.

#include <algorithm>
#include <set>

#include "catalog/catalog.h"
#include "engine/late_parameters.h"
#include "environment/environment.h"
#include "rollout/bundle.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::rollout {
namespace {

constexpr std::string_view kFunctionDirectories[] = {"puppet/functions", "puppet/parser"};
constexpr std::string_view kServerDirectories[] = {"puppet/reports", "puppet/indirector"};

engine::TreeOptions whole_tree() {
  return {.links = {.follow_last = true, .trusted = true}, .ignore = {".git", ".svn", ".hg"}, .most_files = -1};
}

class LibraryChoice {
 public:
  LibraryChoice(const Environment& environment, bool with_functions)
      : environment_(environment), with_functions_(with_functions) {}

  /// Chooses every library that has this file or directory. Returns whether there is one.
  bool want(std::string_view path) {
    if (const auto asked = answers_.find(path); asked != answers_.end()) return asked->second;
    bool& found = answers_[std::string(path)];
    for (const std::string& library : environment_.library_directories()) {
      if (!path_exists(join_path(library, path))) continue;
      found = true;
      choose(library);
    }
    return found;
  }

  bool has(const std::string& library) const { return chosen_.contains(library); }

  /// In the order in which Ruby would search them.
  void add_to(Bundle& bundle) const {
    for (const std::string& library : environment_.library_directories()) {
      if (!has(library)) continue;
      for (const auto& [path, status] : chosen_.at(library)) {
        bundle.add(join_path(kBundleLibraries, path), join_path(library, path), status);
      }
    }
  }

 private:
  bool is_left_out(const std::string& path) const {
    const auto holds = [&](std::string_view directory) {
      return (path + "/").starts_with(std::string(directory) + "/");
    };
    return std::any_of(std::begin(kServerDirectories), std::end(kServerDirectories), holds) ||
           (!with_functions_ && std::any_of(std::begin(kFunctionDirectories), std::end(kFunctionDirectories), holds));
  }

  void choose(const std::string& library) {
    check_stack();
    if (has(library)) return;
    std::vector<engine::TreeEntry>& entries = chosen_[library] = engine::list_tree(library, whole_tree());
    std::erase_if(entries, [&](const engine::TreeEntry& entry) { return is_left_out(entry.relative_path); });
    choose_dependencies(library);
    for (const auto& [path, status] : entries) {
      if (S_ISREG(status.st_mode) && path.ends_with(".rb")) choose_named_in(join_path(library, path));
    }
  }

  void choose_dependencies(const std::string& library) {
    const Module* module = environment_.module_holding(library);
    const Value metadata = module != nullptr ? module->metadata() : Value();
    for (const Value& dependency : flatten(metadata.is_hash() ? metadata.as_hash().get("dependencies") : Value())) {
      const Value name = dependency.is_hash() ? dependency.as_hash().get("name") : Value();
      if (!name.is_string()) continue;
      const Module* needed = environment_.find_module(name.as_string().substr(name.as_string().find_last_of("/-") + 1));
      if (needed != nullptr && is_directory(needed->path() + "/lib")) choose(needed->path() + "/lib");
    }
  }

  void choose_named_in(const std::string& file) {
    const std::string code = utf8::scrub(read_file(file));
    std::vector<std::string> paths;
    Regex::get(R"(\brequire[ (]+['"](\w[\w/-]*)(?:\.rb)?['"]|\.type\(\s*[:'"](\w+))")
        .each_match(code, [&](const Match& match) {
          paths.push_back(fmt::format("{}{}.rb", match.group(1) ? "" : "puppet/type/",
                                      match.group(match.group(1) ? 1 : 2).value_or("")));
        });
    for (const std::string& path : paths) want(path);
  }

  const Environment& environment_;
  bool with_functions_;
  StringMap<bool> answers_;
  std::map<std::string, std::vector<engine::TreeEntry>> chosen_;
};

}  // namespace

void add_external_facts(Bundle& bundle, const Environment& environment) {
  for (const Module* module : environment.modules()) {
    bundle.add_tree(std::string(kBundleFacts), module->path() + "/facts.d", whole_tree());
  }
}

bool add_custom_facts(Bundle& bundle, const Environment& environment) {
  LibraryChoice choice(environment, false);
  choice.want("facter");
  choice.add_to(bundle);
  const std::string vendored = environment.settings().string("vendormoduledir");
  const std::vector<std::string>& libraries = environment.library_directories();
  return std::any_of(libraries.begin(), libraries.end(), [&](const std::string& library) {
    return is_directory(library + "/facter") && parent_path(parent_path(library)) != vendored;
  });
}

void add_catalog_plugins(Bundle& bundle, const Environment& environment, const Catalog& catalog) {
  std::set<std::string> types;
  bool deferred = false;
  for (const CatalogResource& resource : catalog.resources) {
    types.insert(ascii_lower(resource.type.view()));
    if (resource.type.view() == "Resources") types.insert(ascii_lower(resource.title));
    for (const CatalogParameter& parameter : resource.parameters)
      deferred = deferred || engine::holds_deferred(parameter.value);
  }
  LibraryChoice choice(environment, deferred);
  bool uses_ruby = false;
  for (const std::string& type : types) {
    uses_ruby = choice.want(fmt::format("puppet/type/{}.rb", type)) || uses_ruby;
    uses_ruby = choice.want("puppet/provider/" + type) || uses_ruby;
  }
  if (uses_ruby) {
    choice.want("puppet/feature");
    choice.want("augeas/lenses");
  }
  // A function may call any other, and so may a deferred template.
  if (deferred) {
    for (const std::string_view directory : kFunctionDirectories) choice.want(directory);
    choice.want("puppet/datatypes");
  }
  choice.add_to(bundle);
}

}  // namespace bunraku::rollout
