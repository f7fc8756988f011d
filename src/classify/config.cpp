#include "classify/config.h"

#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "value/config_value.h"

namespace bunraku::inventory {
namespace {

template <class T>
struct ConfigKey {
  std::string_view name;
  T Config::* member;
};

constexpr ConfigKey<bool> kConfigSwitches[] = {
    {"allow_dict_over_scalar", &Config::allow_dict_over_scalar},
    {"allow_list_over_scalar", &Config::allow_list_over_scalar},
    {"allow_none_override", &Config::allow_none_override},
    {"allow_scalar_over_dict", &Config::allow_scalar_over_dict},
    {"allow_scalar_over_list", &Config::allow_scalar_over_list},
    {"automatic_parameters", &Config::automatic_parameters},
    {"class_mappings_match_path", &Config::class_mappings_match_path},
    {"compose_node_name", &Config::compose_node_name},
    {"group_errors", &Config::group_errors},
    {"ignore_class_notfound", &Config::ignore_class_notfound},
    {"ignore_class_notfound_warning", &Config::ignore_class_notfound_warning},
    {"ignore_overwritten_missing_references", &Config::ignore_overwritten_missing_references},
    {"inventory_ignore_failed_node", &Config::inventory_ignore_failed_node},
    {"inventory_ignore_failed_render", &Config::inventory_ignore_failed_render},
    {"pretty_print", &Config::pretty_print},
    {"strict_constant_parameters", &Config::strict_constant_parameters},
};

/// An empty value leaves the default.
constexpr ConfigKey<std::string> kConfigStrings[] = {
    {"classes_uri", &Config::classes_uri},
    {"default_environment", &Config::default_environment},
    {"delimiter", &Config::delimiter},
    {"dict_key_constant_prefix", &Config::dict_key_constant_prefix},
    {"dict_key_override_prefix", &Config::dict_key_override_prefix},
    {"escape_character", &Config::escape_character},
    {"inventory_base_uri", &Config::inventory_base_uri},
    {"nodes_uri", &Config::nodes_uri},
    {"output", &Config::output},
    {"scalar_parameters", &Config::scalar_parameters},
    {"storage_type", &Config::storage_type},
};

void read_switch(const ConfigValue& given, bool& setting) {
  if (given) setting = given.value().is_integer() ? given.value().as_integer() != 0 : given.flag();
}

/// Any scalar counts, as Python would print it.
std::string setting_string(const ConfigValue& given) {
  if (given.value().is_array() || given.value().is_hash()) throw given.must_be("a string");
  return given.truthy() ? python_str(given.value()) : "";
}

void each_string(const ConfigValue& top, std::string_view name, FunctionRef<void(const std::string&, Location)> visit) {
  if (top[name].value().is_undef()) return;
  for (const ConfigValue& item : top[name].items(fmt::format("each entry of '{}'", name))) {
    located_at(item.location(), [&] { visit(item.string(), item.location()); });
  }
}

void read_brackets(const ConfigValue& top, std::string_view name, Config::Brackets& brackets) {
  std::vector<std::string> both;
  each_string(top, name, [&](const std::string& mark, Location) { both.push_back(mark); });
  if (both.empty()) return;
  if (both.size() != 2 || both[0].empty() || both[1].empty()) throw top[name].must_be("an opening and a closing mark");
  brackets = {both[0], both[1]};
}

std::string with_home_expanded(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? environment_variable("HOME").value_or("~") + path.substr(1) : path;
}

}  // namespace

Config Config::from_file(const std::string& path) {
  Config config;
  config.text = read_text_file(path);
  const uint32_t file = add_source(path, config.text, Quoting::Secret);
  KeyLocations locations;
  const Value document = parse_yaml_source(file, {.rules = &kPythonRules, .locations = &locations});
  const ConfigValue top(document, "this file", {errors::kInventoryConfig}, {.file = file}, std::move(locations));
  // Other kinds of storage have maps for their directories, and must be refused by name first.
  if (const std::string type = setting_string(top["storage_type"]); !type.empty() && type != "yaml_fs") {
    config.storage_type = type;
    return config;
  }
  for (const auto& [name, member] : kConfigSwitches) read_switch(top[name], config.*member);
  for (const auto& [name, member] : kConfigStrings) {
    if (std::string given = setting_string(top[name]); !given.empty()) config.*member = std::move(given);
  }
  if (const ConfigValue postfix = top["applications_postfix"]) config.applications_postfix = setting_string(postfix);
  read_brackets(top, "reference_sentinels", config.reference_sentinels);
  read_brackets(top, "export_sentinels", config.export_sentinels);
  each_string(top, "class_mappings",
              [&](const std::string& line, Location location) { config.class_mappings.emplace_back(line, location); });
  each_string(top, "ignore_class_notfound_regexp",
              [&](const std::string& source, Location) { config.ignore_class_notfound_regexp.emplace_back(source); });
  return config;
}

Config Config::for_directory(const std::string& directory) {
  const std::string home = absolute_path(directory);
  const std::string path = join_path(home, kConfigFileName);
  Config config = path_exists(path) ? from_file(path) : Config();
  const std::string named = std::exchange(config.inventory_base_uri, home);
  if (named != Config().inventory_base_uri && !is_directory(config.nodes_directory())) {
    config.inventory_base_uri = absolute_path(with_home_expanded(named), home);
  }
  return config;
}

Config Config::for_reclass() {
  Config config;
  for (const std::string& directory : {absolute_path("."), environment_variable("HOME").value_or("/"),
                                       config.inventory_base_uri, std::string(parent_path(program_path()))}) {
    if (const std::string path = join_path(directory, kConfigFileName); is_file(path)) {
      config = from_file(path);
      break;
    }
  }
  config.directory_order = true;
  return config;
}

std::string Config::nodes_directory() const {
  return absolute_path(nodes_uri, absolute_path(with_home_expanded(inventory_base_uri)));
}

std::string Config::classes_directory() const {
  return absolute_path(classes_uri, absolute_path(with_home_expanded(inventory_base_uri)));
}

}  // namespace bunraku::inventory
