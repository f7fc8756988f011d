#include "classify/config.h"

#include "classify/python_scalars.h"
#include "classify/python_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "value/key_places.h"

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
constexpr ConfigKey<std::string> kConfigTexts[] = {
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

class ConfigReader {
 public:
  explicit ConfigReader(const std::string& path) {
    config_.text = read_text_file(path);
    const uint32_t file = add_source(path, config_.text, Quoting::Secret);
    document_ = parse_yaml_source(file, {.rules = &kPythonRules, .places = &places_});
    if (document_.is_undef()) document_ = Value::hash();
    if (!document_.is_hash()) throw Error("inventory-config", "this file must be a map of settings").at({.file = file});
  }

  Config read() {
    // Other kinds of storage have maps for their directories, and must be refused by name first.
    if (const std::string type = text("storage_type"); !type.empty() && type != "yaml_fs") {
      config_.storage_type = type;
      return std::move(config_);
    }
    for (const auto& [name, member] : kConfigSwitches) read_switch(name, config_.*member);
    for (const auto& [name, member] : kConfigTexts) {
      if (std::string given = text(name); !given.empty()) config_.*member = std::move(given);
    }
    if (document_.as_hash().contains("applications_postfix"))
      config_.applications_postfix = text("applications_postfix");
    read_brackets("reference_sentinels", config_.reference_sentinels);
    read_brackets("export_sentinels", config_.export_sentinels);
    each_text("class_mappings",
              [&](std::string_view line, Location place) { config_.class_mappings.emplace_back(line, place); });
    each_text("ignore_class_notfound_regexp",
              [&](std::string_view source, Location) { config_.ignore_class_notfound_regexp.emplace_back(source); });
    return std::move(config_);
  }

 private:
  Error mistyped(std::string_view name, std::string_view wanted) const {
    return Error("inventory-config", "'{}' must be {}", name, wanted).at(places_.of_key(document_, name));
  }

  void read_switch(std::string_view name, bool& setting) const {
    const Value* given = document_.as_hash().find(name);
    if (given == nullptr) return;
    if (!given->is_boolean() && !given->is_undef() && !given->is_integer()) throw mistyped(name, "true or false");
    setting = given->is_integer() ? given->as_integer() != 0 : given->truthy();
  }

  std::string text(std::string_view name) const {
    const Value given = document_.as_hash().get(name);
    if (given.is_array() || given.is_hash()) throw mistyped(name, "text");
    return given.truthy() ? python_str(given) : "";
  }

  void each_text(std::string_view name, FunctionRef<void(std::string_view, Location)> visit) const {
    const Value given = document_.as_hash().get(name);
    if (given.is_undef()) return;
    size_t position = 0;
    for (const Value& item : given.is_array() ? given.as_array() : Array{given}) {
      const Location place = given.is_array() ? places_.of_entry(given, position++) : places_.of_key(document_, name);
      try {
        if (!item.is_string()) throw Error("inventory-config", "each entry of '{}' must be text", name);
        visit(item.as_string(), place);
      } catch (Error& error) {
        throw error.at(place);
      }
    }
  }

  void read_brackets(std::string_view name, Config::Brackets& brackets) const {
    std::vector<std::string> both;
    each_text(name, [&](std::string_view mark, Location) { both.emplace_back(mark); });
    if (both.empty()) return;
    if (both.size() != 2 || both[0].empty() || both[1].empty()) throw mistyped(name, "an opening and a closing mark");
    brackets = {both[0], both[1]};
  }

  Config config_;
  KeyPlaces places_;
  Value document_;
};

std::string with_home_expanded(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? environment_variable("HOME").value_or("~") + path.substr(1) : path;
}

}  // namespace

Config Config::from_file(const std::string& path) { return ConfigReader(path).read(); }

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

std::string Config::nodes_directory() const {
  return absolute_path(nodes_uri, absolute_path(with_home_expanded(inventory_base_uri)));
}

std::string Config::classes_directory() const {
  return absolute_path(classes_uri, absolute_path(with_home_expanded(inventory_base_uri)));
}

}  // namespace bunraku::inventory
