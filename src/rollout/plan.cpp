#include "rollout/plan.h"

#include <algorithm>

#include "compiler/loader.h"
#include "environment/settings.h"
#include "rollout/field.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/log.h"
#include "support/regex.h"
#include "support/text.h"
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

std::string read_node_setting(const std::string& name, const Field& field) {
  std::string text = field.value().is_boolean() || field.value() == "" ? display(field.value()) : field.text();
  if (find_setting(name) == nullptr) {
    std::vector<std::string> names;
    for (const SettingDefinition& setting : all_settings()) names.emplace_back(setting.name);
    throw Error("plan-invalid", "there is no setting '{}'", name).at(field.place()).suggest(name, names);
  }
  try {
    Settings trial;
    trial.set(name, text);
    if (find_setting(name)->type == SettingType::Boolean) return display(trial.value(name));
    trial.check_flags();
  } catch (Error& error) {
    throw error.at(field.place());
  }
  return text;
}

std::string read_user_name(const Field& field) {
  if (!Regex::get(R"(\A\w[\w.@-]*\z)").matches(field.text())) throw field.must_be("a user's name");
  return field.text();
}

std::string read_ssh_config_path(const Field& field, std::string_view directory) {
  std::string path = absolute_path(field.text(), directory);
  if (!path_exists(path)) throw Error("plan-invalid", "there is no ssh configuration {}", path).at(field.place());
  return path;
}

/// Relative paths start from `directory`, or from the working directory if that is empty.
void read_access(const Field& map, std::string_view directory, ConnectionOptions& access) {
  for (const auto& [key, field] : map.entries()) {
    if (key == "mode") access.mode = static_cast<Mode>(field.choice({"masterless", "agent"}));
    if (key == "transport") access.transport = static_cast<Transport>(field.choice({"ssh", "local"}));
    if (key == "user") access.user = read_user_name(field);
    if (key == "ssh_config") access.ssh_config = read_ssh_config_path(field, directory);
    if (key == "sudo") access.sudo = field.flag();
    if (key == "ignore_disabled") access.ignore_disabled = field.flag();
    if (key == "program") access.program = field.text();
    if (key == "concurrency") access.concurrency = static_cast<size_t>(field.number(1, kMostAtOnce));
    if (key == "timeout") access.timeout = field.seconds();
    if (key == "connect_timeout") access.connect_timeout = field.seconds();
    if (key != "settings") continue;
    for (const auto& [name, value] : field.entries()) access.settings[name] = read_node_setting(name, value);
  }
}

void read_access_flags(const Hash& flags, ConnectionOptions& access) {
  const KeyPlaces nowhere;
  read_access(Field(Value::hash(flags), "the flags", {}, nowhere), "", access);
}

void add_extra_class(Stage& stage, const std::string& name, Location place, const Value& parameters) {
  if (!Regex::get(R"(\A(::)?[A-Za-z]\w*(::[A-Za-z]\w*)*\z)").matches(name)) {
    throw Error("plan-invalid", "'{}' cannot be the name of a class", name).at(place);
  }
  const std::string canonical = canonical_name(name);
  const Value* earlier = stage.extras.classes.find(canonical);
  if (earlier == nullptr) stage.class_places.push_back(place);
  if (earlier == nullptr || !parameters.is_undef()) stage.extras.classes.set(canonical, parameters);
}

void read_extra_classes(const Field& classes, Stage& stage) {
  for (const Field& item : classes.items("a class")) {
    if (!item.value().is_hash()) {
      add_extra_class(stage, item.text(), item.place(), Value());
      continue;
    }
    for (const auto& [name, parameters] : item.entries()) {
      const bool given = !parameters.value().is_undef() && !parameters.entries().empty();
      add_extra_class(stage, name, parameters.place(), given ? parameters.value() : Value());
    }
  }
}

void read_extras(const Field& map, Stage& stage) {
  if (const auto data = map.find("data")) {
    for (const auto& [key, field] : data->entries()) stage.extras.data.set(key, field.value());
    stage.extras_place = data->place();
  }
  if (const auto classes = map.find("classes")) {
    read_extra_classes(*classes, stage);
    stage.extras_place = classes->place();
  }
}

NodeSelection selection_at(const Value& data, Location place) {
  try {
    return NodeSelection::from_data(data);
  } catch (Error& error) {
    throw error.at(place);
  }
}

void read_stage_nodes(const Field& nodes, Stage& stage) {
  stage.nodes_place = nodes.place();
  Value selectors = nodes.value();
  if (selectors.is_hash()) {
    nodes.allow_only({"name", "class", "fact", "environment", "not", "add"});
    Hash rest;
    for (const auto& [key, field] : nodes.entries()) {
      if (key == "add") {
        for (const Field& name : field.items("a node's name")) stage.added.push_back(name.node_name());
        continue;
      }
      // Each is read alone first, for its own line.
      if (selection_at(Value::hash(Hash().set(key, field.value())), field.place()).empty()) {
        throw field.must_be("given a value");
      }
      rest.set(key, field.value());
    }
    selectors = Value::hash(std::move(rest));
  }
  if (!selectors.is_undef()) stage.selection = selection_at(selectors, nodes.place());
  if (stage.selection.empty() && stage.added.empty()) {
    throw nodes.must_be("a name, a list of names, or a map of selectors")
        .note("'*' selects every node; in YAML a value that starts with * or ! needs quotes");
  }
}

/// `stage` comes with what the plan's top level says.
Stage read_stage(const Field& field, std::string_view directory, Stage stage) {
  field.allow_only(with_shared_keys({"name", "nodes", "batch", "canary", "tolerate", "ready"}));
  stage.name = field.require("name").text();
  if (std::any_of(stage.name.begin(), stage.name.end(), [](unsigned char c) { return c < ' '; })) {
    throw field.require("name").must_be("one line of text");
  }
  read_stage_nodes(field.require("nodes"), stage);
  read_extras(field, stage);
  read_access(field, directory, stage.access);
  if (const auto batch = field.find("batch")) stage.batch = batch->share(1);
  if (const auto canary = field.find("canary")) stage.canary = canary->share(0);
  if (const auto tolerate = field.find("tolerate")) stage.tolerate = tolerate->share(0);
  if (const auto ready = field.find("ready")) {
    for (const Field& check : ready->items("a check")) stage.checks.push_back(read_check(check));
  }
  return stage;
}

void check_plan_version(const Field& top) {
  const std::optional<Field> version = top.find("version");
  if (!version || version->number(1, INT32_MAX) == kPlanVersion) return;
  throw Error("plan-version", "this plan is of version {}, and this bunraku reads only version {}", version->text(),
              kPlanVersion)
      .at(version->place());
}

}  // namespace

RolloutPlan read_plan(const std::string& path, const Hash& flags) {
  KeyPlaces places;
  const uint32_t file = add_source(path, read_text_file(path), Quoting::Secret);
  const YamlRules rules{.resolve = kPsychRules.resolve, .merge_overrides = false, .strict = true, .unique_keys = true};
  const Field top(parse_yaml_source(file, {.rules = &rules, .places = &places}), "a plan", {file, 0}, places);
  check_plan_version(top);
  top.allow_only(with_shared_keys({"version", "stages"}));
  const std::string directory(parent_path(absolute_path(path)));
  Stage common;
  read_extras(top, common);
  read_access(top, directory, common.access);
  read_access_flags(flags, common.access);

  const Field stages = top.require("stages");
  if (!stages.value().is_array() || stages.value().as_array().empty()) throw stages.must_be("a list of stages");
  RolloutPlan plan{.digest = hex_digest(Digest::Algorithm::Sha256, ruby_inspect(top.value()))};
  StringMap<Location> names;
  for (const Field& field : stages.items("a stage")) {
    const Stage& stage = plan.stages.emplace_back(read_stage(field, directory, common));
    const Location place = field.require("name").place();
    if (const auto [first, fresh] = names.emplace(stage.name, place); !fresh) {
      throw Error("plan-invalid", "two stages are named '{}'", stage.name).at(place).note("the first", first->second);
    }
  }
  return plan;
}

RolloutPlan plan_for_run(NodeSelection selection, std::vector<std::string> added, const Hash& flags) {
  Stage stage{.selection = std::move(selection), .added = std::move(added), .tolerate = {100, true}};
  read_access_flags(flags, stage.access);
  return {.stages = {std::move(stage)}};
}

void pass_on_settings(const Settings& settings, RolloutPlan& plan) {
  for (Stage& stage : plan.stages) {
    ConnectionOptions& access = stage.access;
    const bool agents = access.mode == Mode::Agent;
    std::vector<std::string> flags{"environment", "tags", "skip_tags", "show_diff"};
    if (agents) flags.insert(flags.end(), {"server", "serverport"});
    if (access.transport == Transport::Local)
      flags.insert(flags.end(), {"confdir", "vardir", "publicdir", "logdir", "rundir", "ssldir"});
    for (const std::string& name : flags) {
      if (settings.given_by_flag(name)) access.settings.emplace(name, settings.string(name));
    }
    // The code is compiled here, and must see the facts that it would see here.
    for (const std::string name : {"compat", "include_legacy_facts"}) {
      if (!agents && settings.given(name)) access.settings.emplace(name, settings.string(name));
    }
    if (log::enabled(log::Level::Info)) access.settings.emplace("log_level", log::level_name(log::options().threshold));
    if (settings.boolean("noop")) access.settings["noop"] = "true";
  }
}

void check_host_name(std::string_view name) {
  const auto allowed = [](char c) { return is_word(c) || c == '.' || c == '-'; };
  if (!name.empty() && name.size() <= 253 && is_word(name.front()) && std::all_of(name.begin(), name.end(), allowed)) {
    return;
  }
  throw Error("node-name-invalid", "{} cannot be the name of a host", ruby_quote(name))
      .note("a name has letters, digits, '_', '-' and '.', and starts with neither of the last two");
}

bool ConnectionOptions::is_noop() const {
  const auto found = settings.find("noop");
  return found != settings.end() && found->second == "true";
}

std::string ConnectionOptions::program_on_node() const {
  return program.empty() && transport == Transport::Local ? program_path() : program;
}

std::vector<std::string> ConnectionOptions::setting_flags() const {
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
