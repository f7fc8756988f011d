#include "hiera/config.h"

#include <algorithm>
#include <span>

#include "hiera/data_file.h"
#include "hiera/undef_symbol.h"
#include "support/files.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/type.h"
#include "value/yaml.h"

namespace bunraku::hiera {
namespace {

constexpr std::string_view kFunctionKeys[] = {"data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"};
constexpr std::string_view kLocationKeys[] = {"path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"};

/// Which of `keys` the section has, or an empty name. Throws if it has several.
std::string_view one_of(const ConfigValue& section, std::span<const std::string_view> keys) {
  std::string_view found;
  for (const std::string_view key : keys) {
    if (!section[key]) continue;
    if (!found.empty()) {
      const std::string name = section["name"] ? fmt::format("the level '{}'", section["name"].string()) : "'defaults'";
      throw Error("hiera-config-conflict", "{} has both '{}' and '{}'; keep one", name, found, key)
          .at(section[key].location());
    }
    found = key;
  }
  return found;
}

std::vector<std::string> string_list(const ConfigValue& list) {
  if (!list.value().is_array()) throw list.must_be("a list of strings");
  return list.nonempty_strings();
}

std::vector<Location> item_locations(const ConfigValue& list) {
  return vector_of<Location>(list.items(""), &ConfigValue::location);
}

void add_level(std::vector<LevelConfig>& hierarchy, LevelConfig level) {
  for (const LevelConfig& earlier : hierarchy) {
    if (earlier.name == level.name) {
      throw Error("hiera-level-repeated", "the hierarchy has '{}' twice", level.name)
          .at(level.location)
          .note("the first one is here", earlier.location);
    }
  }
  hierarchy.push_back(std::move(level));
}

LevelConfig common_level(std::string name, std::string datadir) {
  return {.name = std::move(name),
          .function = "yaml_data",
          .form = LevelConfig::Form::Paths,
          .patterns = {"common.yaml"},
          .datadir = std::move(datadir)};
}

/// Versions 3 and 4 name a file format where version 5 names a function.
bool use_file_backend(LevelConfig& level, const std::string& backend) {
  if (backend != "yaml" && backend != "json" && backend != "hocon") return false;
  level.function = backend + "_data";
  level.extension = backend == "hocon" ? ".conf" : "." + backend;
  return true;
}

void use_hiera3_backend(LevelConfig& level, const std::string& backend) {
  if (backend != "eyaml") {
    throw Error("hiera-3-backend", "the Hiera 3 backend '{}' is not supported", backend)
        .at(level.location)
        .note("use a version 5 hiera.yaml, and the backend's data_hash, lookup_key or data_dig function");
  }
  level.api = LevelConfig::Api::LookupKey;
  level.function = "eyaml_lookup_key";
}

class Version5Reader {
 public:
  Version5Reader(const ConfigValue& top, Config& config) : top_(top), config_(config) {}

  void read() {
    top_.allow_only({"version", "defaults", "hierarchy", "plan_hierarchy", "default_hierarchy"});
    read_defaults();
    if (top_["hierarchy"].truthy()) {
      config_.hierarchy = read_levels("hierarchy");
    } else {
      config_.hierarchy = {defaults_};
      require_function(config_.hierarchy.front());
    }
    // Only Bolt searches plan_hierarchy, but Puppet checks it too.
    if (top_["plan_hierarchy"]) read_levels("plan_hierarchy");
    if (top_["default_hierarchy"]) {
      config_.default_hierarchy = read_levels("default_hierarchy");
      config_.default_hierarchy_location = top_["default_hierarchy"].location();
    }
  }

 private:
  void read_defaults() {
    defaults_ = common_level("Common", path_from(parent_path(config_.path), "data"));
    defaults_.location = top_.location();
    if (!top_["defaults"].truthy()) return;
    const ConfigValue section = top_["defaults"];
    section.allow_only({"data_hash", "lookup_key", "data_dig", "datadir", "options"});
    defaults_.function.clear();
    read_shared_keys(section, defaults_);
  }

  std::vector<LevelConfig> read_levels(std::string_view key) {
    std::vector<std::string> allowed = {"name", "datadir", "options"};
    allowed.insert(allowed.end(), std::begin(kFunctionKeys), std::end(kFunctionKeys));
    allowed.insert(allowed.end(), std::begin(kLocationKeys), std::end(kLocationKeys));
    std::vector<LevelConfig> levels;
    for (const ConfigValue& section : top_[key].list("a level")) {
      section.allow_only(allowed);
      LevelConfig level = defaults_;
      level.name = section["name"].nonempty_string();
      level.location = section["name"].location();
      read_shared_keys(section, level);
      require_function(level);
      read_locations(section, level);
      add_level(levels, std::move(level));
    }
    return levels;
  }

  static void require_function(const LevelConfig& level) {
    if (!level.function.empty()) return;
    throw Error("hiera-level-no-function", "the level '{}' does not say how its data is read", level.name)
        .at(level.location)
        .note("give it, or 'defaults', one of data_hash, lookup_key and data_dig, such as 'data_hash: yaml_data'");
  }

  void read_shared_keys(const ConfigValue& section, LevelConfig& level) {
    if (section["datadir"]) level.datadir = path_from(parent_path(config_.path), section["datadir"].nonempty_string());
    if (section["options"]) level.options = read_options(section["options"]);
    const std::string_view key = one_of(section, kFunctionKeys);
    if (key.empty()) return;
    level.function = section[key].nonempty_string();
    level.api = key == "lookup_key"     ? LevelConfig::Api::LookupKey
                : key == "data_dig"     ? LevelConfig::Api::DataDig
                : key == "v4_data_hash" ? LevelConfig::Api::Legacy
                                        : LevelConfig::Api::DataHash;
    if (key == "hiera3_backend") {
      level.location = config_.hiera3_backend_location = section[key].location();
      use_hiera3_backend(level, section[key].nonempty_string());
    }
  }

  static bool is_option_name(std::string_view name) {
    const auto allowed = [](char c) { return is_word(c) || c == '-'; };
    return !name.empty() && is_alpha(name.front()) && (is_alpha(name.back()) || is_digit(name.back())) &&
           std::all_of(name.begin(), name.end(), allowed);
  }

  static Value read_options(const ConfigValue& section) {
    Value options = options_from(section);
    for (const auto& [key, value] : options.as_hash()) {
      const std::string name = display(key);
      if (name == "path" || name == "uri" || !is_option_name(name)) {
        throw Error("hiera-option-name", "an option cannot be named '{}'", name).at(section[name].location());
      }
      if (!types::data()->instance(value)) throw section[name].must_be("plain data");
    }
    return options;
  }

  static void read_locations(const ConfigValue& section, LevelConfig& level) {
    using Form = LevelConfig::Form;
    const std::string_view key = one_of(section, kLocationKeys);
    level.form = key.empty()               ? Form::None
                 : key.starts_with("path") ? Form::Paths
                 : key.starts_with("glob") ? Form::Globs
                 : key.starts_with("uri")  ? Form::Uris
                                           : Form::Mapped;
    level.patterns.clear();
    if (key.empty()) return;
    level.patterns =
        key.ends_with('s') ? string_list(section[key]) : std::vector<std::string>{section[key].nonempty_string()};
    level.pattern_locations = item_locations(section[key]);
    if (level.form == Form::Mapped && level.patterns.size() != 3) {
      throw section[key].must_be("a list of three: a variable, a name for each of its items, and a path");
    }
    if (level.patterns.empty()) throw section[key].must_be("a list that is not empty");
  }

  const ConfigValue& top_;
  Config& config_;
  LevelConfig defaults_;
};

void read_version4(const ConfigValue& top, Config& config) {
  top.allow_only({"version", "datadir", "hierarchy"});
  const std::string datadir = top["datadir"].truthy() ? top["datadir"].nonempty_string() : "data";
  if (!top["hierarchy"].truthy()) {
    config.hierarchy = {common_level("common", path_from(parent_path(config.path), datadir))};
    return;
  }
  for (const ConfigValue& section : top["hierarchy"].list("a level")) {
    section.allow_only({"name", "backend", "datadir", "path", "paths"});
    LevelConfig level{.name = section["name"].nonempty_string(),
                      .form = LevelConfig::Form::Paths,
                      .location = section["name"].location()};
    level.patterns = section["paths"] ? string_list(section["paths"])
                                      : std::vector{section["path"] ? section["path"].nonempty_string() : level.name};
    level.datadir =
        path_from(parent_path(config.path), section["datadir"] ? section["datadir"].nonempty_string() : datadir);
    if (!use_file_backend(level, section["backend"].nonempty_string()))
      throw section["backend"].must_be("yaml, json or hocon");
    add_level(config.hierarchy, std::move(level));
  }
}

LevelConfig read_version3_backend(const ConfigValue& top, const std::string& backend, Location location) {
  LevelConfig level{.name = backend,
                    .form = LevelConfig::Form::Paths,
                    .pattern_locations = item_locations(top["hierarchy"]),
                    .location = location};
  level.patterns = top["hierarchy"].truthy() ? top["hierarchy"].nonempty_strings()
                                             : std::vector<std::string>{"nodes/%{::trusted.certname}", "common"};
  if (!use_file_backend(level, backend)) {
    use_hiera3_backend(level, backend);
    level.extension = "." + backend;
  }
  if (!top[backend]) return level;
  const ConfigValue section = top[backend];
  const Value options = options_from(section);
  if (section["datadir"].truthy()) level.datadir = section["datadir"].nonempty_string();
  if (section["extension"].truthy()) level.extension = "." + section["extension"].nonempty_string();
  if (backend == "eyaml") level.options = options;
  return level;
}

void read_version3(const ConfigValue& top, Config& config) {
  const auto backends =
      top["backends"].truthy() ? top["backends"].nonempty_strings() : std::vector<std::string>{"yaml"};
  std::vector<std::string> allowed = {"version", "backends",       "hierarchy",
                                      "logger",  "merge_behavior", "deep_merge_options"};
  allowed.insert(allowed.end(), backends.begin(), backends.end());
  try {
    top.allow_only(allowed);
  } catch (Error& error) {
    throw error.note("a hiera.yaml without 'version: 5' is read as version 3, with a section for each of its backends");
  }
  const std::vector<Location> locations = item_locations(top["backends"]);
  for (size_t index = 0; index < backends.size(); ++index) {
    // Old configurations list this backend, which Puppet no longer has and passes over.
    if (backends[index] == "puppet") continue;
    add_level(config.hierarchy, read_version3_backend(top, backends[index], locations[index]));
  }
  if (const ConfigValue behavior = top["merge_behavior"]; behavior.truthy()) {
    behavior.choice({"native", "deep", "deeper"});
    config.merge_behavior = behavior.string();
  }
  if (top["deep_merge_options"].truthy()) config.deep_merge_options = options_from(top["deep_merge_options"]);
}

}  // namespace

Value options_from(const ConfigValue& section) {
  if (!section.value().is_hash()) throw section.must_be("a map");
  Value options = without_undef_symbols(with_string_keys(section.value()));
  options.freeze();
  return options;
}

Ref<const Config> parse_config(uint32_t source) {
  const Location start{.file = source};
  KeyLocations locations;
  Value parsed = parse_yaml_source(source, {.symbols = YamlOptions::Symbols::Marked, .locations = &locations});
  if (!parsed.is_hash()) {
    log::warning(fmt::format("{} does not hold a YAML hash, so version 3's defaults apply", start.path()));
    parsed = Value::hash();
  }
  const ConfigValue top(parsed, "a Hiera configuration", kConfigErrors, start, std::move(locations));
  const Value version = top["version"].truthy() ? top["version"].value() : Value::integer(3);
  if (!version.is_integer() || version.as_integer() < 3 || version.as_integer() > 5) {
    throw top["version"].must_be("the number 3, 4 or 5");
  }
  const auto config = make_ref<Config>();
  config->path = start.path();
  config->version = static_cast<int>(version.as_integer());
  if (config->version == 3) read_version3(top, *config);
  if (config->version == 4) read_version4(top, *config);
  if (config->version == 5) Version5Reader(top, *config).read();
  return config;
}

Ref<const Config> default_config(std::string_view directory) {
  const auto config = make_ref<Config>();
  config->hierarchy = {common_level("Common", path_from(directory, "data"))};
  return config;
}

Ref<const Config> legacy_function_config(std::string function) {
  const auto config = make_ref<Config>();
  config->hierarchy.push_back({.name = function, .api = LevelConfig::Api::Legacy, .function = std::move(function)});
  return config;
}

std::string path_from(std::string_view directory, std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  while (path.starts_with('.')) {
    const std::string_view first = path.substr(0, path.find('/'));
    const bool climbs = first == ".." && directory != "." && base_name(directory) != "..";
    if (!climbs && first != ".") break;
    if (climbs) directory = parent_path(directory);
    path.remove_prefix(std::min(path.find_first_not_of('/', first.size()), path.size()));
  }
  if (path.empty()) return std::string(directory);
  return directory == "." ? std::string(path) : join_path(directory, path);
}

}  // namespace bunraku::hiera
