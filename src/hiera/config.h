#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/source.h"
#include "value/config_value.h"
#include "value/value.h"

namespace bunraku::hiera {

inline constexpr ConfigErrors kConfigErrors{"hiera-config-shape", "hiera-config-unknown-key",
                                            "hiera-config-missing-key"};

/// A map of options in a hiera.yaml, frozen, with string keys at every depth.
Value options_from(const ConfigValue& section);

/// One level of a hierarchy, as configured. Every version of hiera.yaml is read into this form.
struct LevelConfig {
  /// How its function is called. A Legacy one takes no arguments and returns a hash.
  enum class Api : uint8_t { DataHash, LookupKey, DataDig, Legacy };
  /// What its patterns are. Mapped has three: a variable, a name for each of its items, and a path.
  enum class Form : uint8_t { None, Paths, Globs, Uris, Mapped };

  std::string name;
  Api api = Api::DataHash;
  std::string function;
  Form form = Form::None;
  std::vector<std::string> patterns;
  std::vector<Location> pattern_locations;  ///< One for each pattern that a file gives.
  /// Joined to the configuration's directory, except in version 3, where it is empty for the default.
  std::string datadir;
  std::string extension;  ///< With its dot. Added to each path that lacks it.
  Value options;          ///< A Hash or undef.
  Location location;
};

/// A hiera.yaml, checked. Immutable.
struct Config : Cell {
  std::string path;  ///< Empty for one that no file gives.
  int version = 5;
  std::vector<LevelConfig> hierarchy;
  std::optional<std::vector<LevelConfig>> default_hierarchy;
  /// Where it uses what only one layer may use; unknown if it does not.
  Location default_hierarchy_location;
  Location hiera3_backend_location;
  /// Version 3: `merge_behavior`, and `deep_merge_options` as a Hash.
  std::string merge_behavior = "native";
  Value deep_merge_options;
};

/// Reads a registered source. Throws Error at the line of the mistake.
Ref<const Config> parse_config(uint32_t source);
/// What an absent hiera.yaml in `directory` stands for.
Ref<const Config> default_config(std::string_view directory);
/// The one level that the `function` data provider stands for.
Ref<const Config> legacy_function_config(std::string function);

/// Ruby's `Pathname#+`: an absolute `path` stands alone, and its leading `..` shorten `directory`.
std::string path_from(std::string_view directory, std::string_view path);

}  // namespace bunraku::hiera
