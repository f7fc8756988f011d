#include "preview/check/os/onceover.h"

#include "environment/environment_path.h"
#include "environment/gem_homes.h"
#include "facts/facts.h"
#include "preview/check/site.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kMocksVariable = "onceover_mocked_functions";

ConfigValue read_onceover_file(const std::string& path) {
  KeyLocations locations;
  const uint32_t file = add_source(path, read_text_file(path), Quoting::Secret);
  const Value document = parse_yaml_source(file, {.locations = &locations});
  ConfigValue top(document, "this file", {"onceover-invalid"}, {file, 0}, std::move(locations));
  top.allow_only({"classes", "nodes", "node_groups", "class_groups", "test_matrix", "functions", "before", "after",
                  "include_spec_files", "opts"});
  if (!top["opts"].truthy()) return top;
  // Those of the first line decide what is compiled. The rest are about how onceover deploys and prints.
  top["opts"].allow_only({"manifest",     "spec_dir",   "facts_dir",     "facts_files",     "strict_variables",  //
                          "debug",        "trace",      "format",        "parallel",        "fail_fast",
                          "force",        "skip_r10k",  "tempdir",       "environmentpath", "no_workarounds",
                          "nodeset_file", "role_regex", "profile_regex", "facts_dirs",      "auto_vendored"});
  return top;
}

std::vector<ConfigValue> items_of(const ConfigValue& value, std::string_view label) {
  return value.truthy() ? value.items(label) : std::vector<ConfigValue>();
}

std::vector<std::pair<std::string, ConfigValue>> entries_of(const ConfigValue& value) {
  return value.truthy() ? value.entries() : std::vector<std::pair<std::string, ConfigValue>>();
}

/// Null unless the name is between slashes.
const Regex* pattern_in(std::string_view name, const ConfigValue& where) {
  if (name.size() < 2 || !name.starts_with('/') || !name.ends_with('/')) return nullptr;
  try {
    return &Regex::get(name.substr(1, name.size() - 2));
  } catch (Error& error) {
    throw error.at(where.location());
  }
}

/// The nodes or the classes of the file, and their groups.
class MemberGroups {
 public:
  using Names = std::set<std::string>;

  MemberGroups(std::string_view kind, std::string all_name, Names all, const ConfigValue& groups)
      : kind_(kind), all_(std::move(all)) {
    groups_.emplace(std::move(all_name), all_);
    for (const auto& [name, members] : entries_of(groups)) groups_.emplace(name, chosen_by(members));
  }

  /// By a name, a list of them, or a map with `include` and `exclude`.
  Names chosen_by(const ConfigValue& choice) const {
    if (!choice.value().is_hash()) return listed_in(choice);
    choice.allow_only({"include", "exclude"});
    if (!choice["include"].truthy()) throw choice["include"].must_be("a name");
    Names names = listed_in(choice["include"]);
    for (const std::string& name : listed_in(choice["exclude"])) names.erase(name);
    return names;
  }

  Names named(const std::string& name, const ConfigValue& where) const {
    if (const Names* group = find_value(groups_, name)) return *group;
    if (all_.contains(name)) return {name};
    const Regex* pattern = pattern_in(name, where);
    if (pattern == nullptr) {
      std::vector<std::string> known(all_.begin(), all_.end());
      for (const auto& group : groups_) known.push_back(group.first);
      throw where.error(fmt::format("'{}' is neither among the {} nor an earlier group of them", name, kind_))
          .suggest(name, known);
    }
    Names names = all_;
    std::erase_if(names, [&](const std::string& one) { return !pattern->matches(one); });
    return names;
  }

 private:
  Names listed_in(const ConfigValue& list) const {
    Names names;
    for (const ConfigValue& item : items_of(list, "a name")) names.merge(named(item.scalar_string(), item));
    return names;
  }

  std::string_view kind_;
  Names all_;
  StringMap<Names> groups_;
};

MemberGroups::Names listed_classes(const ConfigValue& list, Onceover::FindClasses find_classes, Findings& findings) {
  MemberGroups::Names names;
  for (const ConfigValue& item : items_of(list, "a class")) {
    const std::string name = item.nonempty_string();
    const Regex* pattern = pattern_in(name, item);
    const std::vector<std::string> found = pattern != nullptr ? find_classes(*pattern) : std::vector{name};
    if (found.empty())
      findings.add(Severity::Warning, Error("no-classes", "no class matches {}", name).at(item.location()), name);
    names.insert(found.begin(), found.end());
  }
  return names;
}

System system_from_file(const std::string& name, const std::string& path) {
  const Value document = parse_json(read_text_file(path), path);
  const Value values = document.get("values").is_hash() ? document.get("values") : document;
  if (!values.is_hash()) throw Error("facts-not-a-hash", "facts must be a hash").at(location_at_line(path, 1));
  const Value nested = values.get("trusted");
  // Beside `values`, `trusted` is the extensions alone. Among the facts it is the whole of `$trusted`.
  const Value beside = values.identity() != document.identity() || nested.get("extensions").is_undef()
                           ? document.get("trusted")
                           : Value();
  const Value external = document.get("trusted_external");
  System system{.name = name,
                .extensions = beside.is_hash() ? beside : nested.get("extensions"),
                .external = external.is_hash() ? external : nested.get("external")};
  Hash facts = values.as_hash();
  for (const std::string_view reserved : {"environment", "trusted", "trusted_external"}) facts.erase(reserved);
  system.facts = Facts::from_value(Value::hash({{"values", Value::hash(std::move(facts))}})).all();
  system.certname = system.extensions.get("certname").string_or(nested.get("certname").string_or(system.certname));
  return system;
}

/// "debian-12", or a name in the manner of onceover's own: "Ubuntu-20.04-64", "RHEL-9.4".
const System* model_named(const std::string& name, const std::vector<System>& models) {
  if (const System* exact = find_where(models, [&](const System& one) { return one.name == name; })) return exact;
  const auto match = Regex::get(R"(\A([A-Za-z]+)-([\d.]+)(?:-64)?\z)").search(name);
  if (!match) return nullptr;
  const std::string_view system = match->group(1).value_or("");
  return find_release(models, system == "RHEL" ? "RedHat" : system, match->group(2).value_or(""));
}

}  // namespace

Onceover::Onceover(const std::string& path, std::string root) : root_(std::move(root)), top_(read_onceover_file(path)) {
  for (const auto& [name, mock] : entries_of(top_["functions"])) {
    if (!Regex::get(R"(\A[a-z]\w*(::[a-z]\w*)*\z)").matches(name))
      throw mock.error(fmt::format("'{}' cannot be a function's name", name));
    if (mock.truthy()) mock.allow_only({"returns", "type"});
    mocks_.set(name, mock["returns"].value());
  }
}

std::string Onceover::spec_directory() const {
  return absolute_path(top_["opts"]["spec_dir"].string_or("spec"), root_);
}

void Onceover::configure(Settings& settings) const {
  const std::string hiera = join_path(spec_directory(), "hiera.yaml");
  if (is_file(hiera) && !settings.given_by_flag("hiera_config")) settings.set("hiera_config", hiera);
  if (top_["opts"]["strict_variables"].flag()) settings.set("strict_variables", "true");
}

MainManifest Onceover::main_manifest(const std::string& root) const {
  MainManifest main = MainManifest::of("");
  for (const auto& [name, value] : mocks_)
    main.code += fmt::format("function {0}(*$arguments) {{ $::{1}['{0}'] }}\n", name.as_string(), kMocksVariable);
  const auto in_tree = [&](const std::string& path) {
    return is_within(path, root_) ? root + path.substr(root_.size()) : path;
  };
  const std::string manifest = top_["opts"]["manifest"].string_or(environment_conf_value(root_, "manifest"));
  if (!manifest.empty()) {
    const std::string path = in_tree(absolute_path(manifest, root_));
    if (!path_exists(path) && top_["opts"]["manifest"]) throw top_["opts"]["manifest"].must_be("a file or a directory");
    main.files = is_file(path) ? std::vector{path} : files_ending(path, {".pp"});
  }
  const std::string conditions = in_tree(join_path(spec_directory(), "pre_conditions"));
  for (std::string& file : files_ending(conditions, {".pp"})) {
    if (parent_path(file) == conditions) main.files.push_back(std::move(file));
  }
  return main;
}

Hash Onceover::variables(const std::string& system, const std::string& class_name) const {
  const Value mocks = Value::hash(mocks_);
  mocks.freeze();
  return {
      {"onceover_class", Value::string(class_name)}, {"onceover_node", Value::string(system)}, {kMocksVariable, mocks}};
}

TestMatrix Onceover::matrix(FindClasses find_classes, Findings& findings) const {
  for (const char* hook : {"before", "after"}) {
    if (items_of(top_[hook], "a line of Ruby").empty()) continue;
    findings.add(Severity::Error,
                 Error("onceover-unsupported", "the Ruby of '{}' is for RSpec, and is not run", hook)
                     .at(top_[hook].location())
                     .note("mock a function under 'functions', or put Puppet code in spec/pre_conditions"),
                 hook);
  }
  MemberGroups::Names node_names;
  for (const ConfigValue& item : items_of(top_["nodes"], "a node")) node_names.insert(item.scalar_string());
  const MemberGroups nodes("nodes", "all_nodes", std::move(node_names), top_["node_groups"]);
  const MemberGroups classes("classes", "all_classes", listed_classes(top_["classes"], find_classes, findings),
                             top_["class_groups"]);
  TestMatrix matrix;
  size_t acceptance_tests = 0;
  for (const ConfigValue& row : top_["test_matrix"].list("a test")) {
    for (const auto& [group, test] : row.entries()) {
      test.allow_only({"classes", "tests", "tags", "check_idempotency", "runs_before_idempotency"});
      const size_t kind = test["tests"].choice({"spec", "all_tests", "acceptance"});
      if (kind != 0) ++acceptance_tests;
      if (kind == 2) continue;
      if (!test["classes"].truthy()) throw test["classes"].must_be("a class or a group of them");
      const MemberGroups::Names chosen = classes.chosen_by(test["classes"]);
      for (const std::string& node : nodes.named(group, test)) {
        for (const std::string& name : chosen) matrix.emplace(node, name);
      }
    }
  }
  if (acceptance_tests > 0)
    findings.gaps.push_back({"acceptance-tests", "onceover's acceptance tests, which need machines"});
  return matrix;
}

std::vector<std::string> Onceover::facts_files() const {
  const ConfigValue options = top_["opts"];
  std::vector<std::string> patterns;
  for (const ConfigValue& item : items_of(options["facts_files"], "a glob"))
    patterns.push_back(absolute_path(item.nonempty_string(), root_));
  if (patterns.empty()) {
    // The fact sets that onceover ships are used where its gem is installed.
    for (const std::vector<std::string>& homes : {project_gem_homes(root_), all_gem_homes()}) {
      for (const std::string& home : homes) patterns.push_back(home + "/gems/onceover-*/factsets/*.json");
    }
  }
  std::vector<std::string> files;
  if (!options["facts_files"].truthy())
    files =
        files_ending(absolute_path(options["facts_dir"].string_or(spec_directory() + "/factsets"), root_), {".json"});
  for (const std::string& pattern : patterns) {
    for (std::string& file : glob_paths(pattern)) files.push_back(std::move(file));
  }
  return files;
}

System Onceover::node(const std::string& name, const std::vector<System>& models) const {
  for (const std::string& path : facts_files()) {
    const std::string_view file = base_name(path);
    if (file == name || file.substr(0, file.rfind('.')) == name) return system_from_file(name, path);
  }
  if (const System* model = model_named(name, models)) return {name, model->facts};
  Error error("no-fact-set", "there are no facts for the node {}", name);
  for (const ConfigValue& item : items_of(top_["nodes"], "a node")) {
    if (item.scalar_string() == name) error.at(item.location());
  }
  throw error.note(fmt::format("save a node's as spec/factsets/{}.json: bunraku facts find", name))
      .note("onceover's own fact sets are found only if its gem is installed; ours have names such as debian-12");
}

}  // namespace bunraku::preview
