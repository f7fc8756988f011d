#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "classify/class_mapping.h"

namespace bunraku::inventory {

constexpr std::string_view kConfigFileName = "reclass-config.yml";

/// What `reclass-config.yml` can set, under its names and with its defaults.
struct Config {
  struct Brackets {
    std::string open;
    std::string close;
  };

  /// The file's contents; empty if there was none.
  std::string text;

  std::string storage_type = "yaml_fs";
  std::string inventory_base_uri = "/etc/reclass";
  std::string nodes_uri = "nodes";
  std::string classes_uri = "classes";
  bool compose_node_name = false;
  /// Ours: whether nodes come in the order of the file system, as in reclass's output, and not by name.
  bool directory_order = false;

  std::vector<ClassMapping> class_mappings;
  bool class_mappings_match_path = false;
  bool ignore_class_notfound = false;
  bool ignore_class_notfound_warning = true;
  /// None stands for every class.
  std::vector<PythonPattern> ignore_class_notfound_regexp;
  /// Empty unless it is set; the environment is then `base`.
  std::string default_environment;
  bool automatic_parameters = true;
  std::string scalar_parameters;

  bool allow_scalar_over_dict = false;
  bool allow_scalar_over_list = false;
  bool allow_list_over_scalar = false;
  bool allow_dict_over_scalar = false;
  bool allow_none_override = false;
  bool strict_constant_parameters = true;
  bool ignore_overwritten_missing_references = true;
  bool inventory_ignore_failed_node = false;
  bool inventory_ignore_failed_render = false;
  bool group_errors = true;

  std::string delimiter = ":";
  std::string dict_key_override_prefix = "~";
  std::string dict_key_constant_prefix = "=";
  std::string escape_character = "\\";
  Brackets reference_sentinels{"${", "}"};
  Brackets export_sentinels{"$[", "]"};

  std::string output = "yaml";
  bool pretty_print = true;
  std::string applications_postfix = "_hosts";

  /// Throws Error for a file that cannot be read or a value of the wrong type. Unknown keys are ignored.
  static Config from_file(const std::string& path);
  /// For the inventory in `directory`, from the file there if it has one. `inventory_base_uri` counts only if the
  /// directory has no nodes itself, so that a copy of an inventory is not taken for the original.
  static Config for_directory(const std::string& directory);
  /// From the first file that reclass itself would find, and in its order of nodes.
  static Config for_reclass();

  /// These are absolute. A relative base starts from the working directory.
  std::string nodes_directory() const;
  std::string classes_directory() const;
};

}  // namespace bunraku::inventory
