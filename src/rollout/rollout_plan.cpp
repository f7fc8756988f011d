#include "rollout/rollout_plan.h"

#include <algorithm>

#include "compiler/loader.h"
#include "rollout/plan_values.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::rollout {
namespace {

constexpr int64_t kPlanVersion = 1;
/// Each node at work takes a few descriptors, of the 1,024 that a process usually has.
constexpr int64_t kMostAtOnce = 500;

std::vector<std::string> with_shared_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"classes", "data", "mode", "transport", "user", "ssh_config", "sudo", "program", "settings",
                           "concurrency", "timeout", "connect_timeout", "ignore_disabled"});
  return keys;
}

std::string read_node_setting(const std::string& name, const ConfigValue& given) {
  std::string text = given.value().is_boolean() || given.value() == "" ? display(given.value()) : given.scalar_string();
  if (find_setting(name) == nullptr) {
    throw given.error(fmt::format("there is no setting '{}'", name))
        .suggest(name, strings_of(all_settings(), &SettingDefinition::name));
  }
  return located_at(given.location(), [&] {
    Settings trial;
    trial.set(name, text);
    if (find_setting(name)->type == SettingType::Boolean) return display(trial.value(name));
    trial.check_flags();
    return text;
  });
}

std::string read_user_name(const ConfigValue& given) {
  if (!Regex::get(R"(\A\w[\w.@-]*\z)").matches(given.scalar_string())) throw given.must_be("a user's name");
  return given.scalar_string();
}

std::string read_ssh_config_path(const ConfigValue& given, std::string_view directory) {
  std::string path = absolute_path(given.scalar_string(), directory);
  if (!path_exists(path)) throw given.error("there is no ssh configuration " + path);
  return path;
}

/// Relative paths start from `directory`, or from the working directory if that is empty.
void read_run_options(const ConfigValue& map, std::string_view directory, RunOptions& options) {
  for (const auto& [key, given] : map.entries()) {
    if (key == "mode") options.mode = static_cast<Mode>(given.choice({"masterless", "agent"}));
    if (key == "transport") options.connection.transport = static_cast<Transport>(given.choice({"ssh", "local"}));
    if (key == "user") options.connection.user = read_user_name(given);
    if (key == "ssh_config") options.connection.ssh_config = read_ssh_config_path(given, directory);
    if (key == "sudo") options.connection.sudo = given.boolean();
    if (key == "ignore_disabled") options.ignore_disabled = given.boolean();
    if (key == "program") options.program = given.scalar_string();
    if (key == "concurrency") options.concurrency = static_cast<size_t>(given.integer(1, kMostAtOnce));
    if (key == "timeout") options.timeout = read_seconds(given);
    if (key == "connect_timeout") options.connection.connect_timeout = read_seconds(given);
    if (key != "settings") continue;
    for (const auto& [name, value] : given.entries()) options.settings[name] = read_node_setting(name, value);
  }
}

void read_option_flags(const Hash& flags, RunOptions& options) {
  read_run_options(ConfigValue(Value::hash(flags), "the flags", {"plan-invalid"}), "", options);
}

void add_extra_class(Stage& stage, const std::string& name, Location location, const Value& parameters) {
  if (!Regex::get(R"(\A(::)?[A-Za-z]\w*(::[A-Za-z]\w*)*\z)").matches(name)) {
    throw Error("plan-invalid", "'{}' cannot be the name of a class", name).at(location);
  }
  const std::string canonical = canonical_name(name);
  const Value* earlier = stage.extras.classes.find(canonical);
  if (earlier == nullptr) stage.class_locations.push_back(location);
  if (earlier == nullptr || !parameters.is_undef()) stage.extras.classes.set(canonical, parameters);
}

void read_extra_classes(const ConfigValue& classes, Stage& stage) {
  for (const ConfigValue& item : classes.items("a class")) {
    if (!item.value().is_hash()) {
      add_extra_class(stage, item.scalar_string(), item.location(), Value());
      continue;
    }
    for (const auto& [name, parameters] : item.entries()) {
      const bool given = !parameters.value().is_undef() && !parameters.entries().empty();
      add_extra_class(stage, name, parameters.location(), given ? parameters.value() : Value());
    }
  }
}

void read_extras(const ConfigValue& map, Stage& stage) {
  if (const auto data = map["data"]) {
    for (const auto& [key, given] : data.entries()) stage.extras.data.set(key, given.value());
    stage.extras_location = data.location();
  }
  if (const auto classes = map["classes"]) {
    read_extra_classes(classes, stage);
    stage.extras_location = classes.location();
  }
}

NodeSelection selection_at(const Value& data, Location location) {
  return located_at(location, [&] { return NodeSelection::from_data(data); });
}

void read_stage_nodes(const ConfigValue& nodes, Stage& stage) {
  stage.nodes_location = nodes.location();
  Value selectors = nodes.value();
  if (selectors.is_hash()) {
    nodes.allow_only({"name", "class", "fact", "environment", "affected_by", "status", "since", "until", "not", "add"});
    Hash rest;
    for (const auto& [key, given] : nodes.entries()) {
      if (key == "add") {
        for (const ConfigValue& name : given.items("a node's name")) stage.added.push_back(read_node_name(name));
        continue;
      }
      // Each is read alone first, for its own line.
      if (selection_at(Value::hash(Hash().set(key, given.value())), given.location()).empty()) {
        throw given.must_be("given a value");
      }
      rest.set(key, given.value());
    }
    selectors = Value::hash(std::move(rest));
  }
  if (!selectors.is_undef()) stage.selection = selection_at(selectors, nodes.location());
  if (stage.selection.empty() && stage.added.empty()) {
    throw nodes.must_be("a name, a list of names, or a map of selectors")
        .note("'*' selects every node; in YAML a value that starts with * or ! needs quotes");
  }
}

/// `stage` comes with what the plan's top level says.
Stage read_stage(const ConfigValue& given, std::string_view directory, Stage stage) {
  given.allow_only(with_shared_keys({"name", "nodes", "batch", "canary", "tolerate", "ready"}));
  stage.name = given["name"].scalar_string();
  if (std::any_of(stage.name.begin(), stage.name.end(), [](unsigned char c) { return c < ' '; })) {
    throw given["name"].must_be("a string of one line");
  }
  read_stage_nodes(given["nodes"], stage);
  read_extras(given, stage);
  read_run_options(given, directory, stage.options);
  if (const auto batch = given["batch"]) stage.batch = read_count_or_percent(batch, 1);
  if (const auto canary = given["canary"]) stage.canary = read_count_or_percent(canary, 0);
  if (const auto tolerate = given["tolerate"]) stage.tolerate = read_count_or_percent(tolerate, 0);
  if (const auto ready = given["ready"]) {
    for (const ConfigValue& check : ready.items("a check")) stage.checks.push_back(read_check(check));
  }
  return stage;
}

void check_plan_version(const ConfigValue& top) {
  const ConfigValue version = top["version"];
  if (!version || version.integer(1, INT32_MAX) == kPlanVersion) return;
  throw Error("plan-version", "this plan is of version {}, and this bunraku reads only version {}",
              version.scalar_string(), kPlanVersion)
      .at(version.location());
}

}  // namespace

RolloutPlan read_plan(const std::string& path, const Hash& flags) {
  KeyLocations locations;
  const uint32_t file = add_source(path, read_text_file(path), Quoting::Secret);
  const YamlRules rules{.resolve = kPsychRules.resolve, .merge_overrides = false, .strict = true, .unique_keys = true};
  const Value document = parse_yaml_source(file, {.rules = &rules, .locations = &locations});
  const ConfigValue top(document, "a plan", {"plan-invalid"}, {file, 0}, std::move(locations));
  check_plan_version(top);
  top.allow_only(with_shared_keys({"version", "stages"}));
  const std::string directory(parent_path(absolute_path(path)));
  Stage common;
  read_extras(top, common);
  read_run_options(top, directory, common.options);
  read_option_flags(flags, common.options);

  const ConfigValue stages = top["stages"];
  if (stages.value().array_or_empty().empty()) throw stages.must_be("a list of stages");
  RolloutPlan plan{.digest = hex_digest(Digest::Algorithm::Sha256, ruby_inspect(top.value()))};
  StringMap<Location> names;
  for (const ConfigValue& given : stages.items("a stage")) {
    const Stage& stage = plan.stages.emplace_back(read_stage(given, directory, common));
    const Location location = given["name"].location();
    if (const auto [first, fresh] = names.emplace(stage.name, location); !fresh) {
      throw Error("plan-invalid", "two stages are named '{}'", stage.name)
          .at(location)
          .note("the first", first->second);
    }
  }
  return plan;
}

RolloutPlan plan_for_run(NodeSelection selection, std::vector<std::string> added, const Hash& flags) {
  Stage stage{.selection = std::move(selection), .added = std::move(added), .tolerate = {100, true}};
  read_option_flags(flags, stage.options);
  return {.stages = {std::move(stage)}};
}

void pass_on_settings(const Settings& settings, RolloutPlan& plan) {
  for (Stage& stage : plan.stages) {
    RunOptions& options = stage.options;
    const bool agents = options.mode == Mode::Agent;
    std::vector<std::string> flags{"environment", "tags", "skip_tags", "show_diff"};
    if (agents) flags.insert(flags.end(), {"server", "serverport"});
    if (options.connection.transport == Transport::Local)
      flags.insert(flags.end(), {"confdir", "vardir", "publicdir", "logdir", "rundir", "ssldir"});
    for (const std::string& name : flags) {
      if (settings.given_by_flag(name)) options.settings.emplace(name, settings.string(name));
    }
    // The code is compiled here, and must see the facts that it would see here.
    for (const std::string name : {"compat", "include_legacy_facts"}) {
      if (!agents && settings.given(name)) options.settings.emplace(name, settings.string(name));
    }
    if (log::enabled(log::Level::Info))
      options.settings.emplace("log_level", log::level_name(log::options().threshold));
    if (settings.boolean("noop")) options.settings["noop"] = "true";
  }
}

bool RunOptions::is_noop() const { return value_or_empty(settings, "noop") == "true"; }

std::string RunOptions::program_on_node() const {
  return program.empty() && connection.transport == Transport::Local ? program_path() : program;
}

std::vector<std::string> RunOptions::setting_flags() const {
  std::vector<std::string> flags;
  for (const auto& [name, value] : settings) {
    const bool boolean = find_setting(name)->type == SettingType::Boolean;
    flags.push_back(boolean ? (value == "true" ? "--" : "--no-") + name : fmt::format("--{}={}", name, value));
  }
  return flags;
}

bool Stage::has_checks(bool once) const {
  return std::any_of(checks.begin(), checks.end(), [&](const Check& check) { return check.once == once; });
}

}  // namespace bunraku::rollout
