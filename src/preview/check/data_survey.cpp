#include <algorithm>

#include "hiera/config.h"
#include "hiera/data_file.h"
#include "hiera/interpolation.h"
#include "preview/check/survey.h"
#include "preview/check/yaml_scalars.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/path_map.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

/// Where a level's files may be.
std::string glob_for_path(std::string_view pattern) {
  return moved_path(Regex::get(R"(%\{[^}]*\}|\*\*/)").replace_all(pattern, "*"));
}

std::string with_environment_name(std::string_view datadir, const Environment& environment) {
  return Regex::get(R"(%\{\s*(::)?(server_facts\.)?environment\s*\})").replace_all(datadir, environment.name());
}

/// Nothing for a backend whose files only its own code can read.
std::optional<hiera::Format> format_of_level(const hiera::LevelConfig& level) {
  return level.function == "eyaml_lookup_key" ? hiera::Format::Yaml : hiera::format_read_by(level.function);
}

bool is_data_file_name(std::string_view path) {
  return path.ends_with(".yaml") || path.ends_with(".yml") || path.ends_with(".eyaml") || path.ends_with(".json");
}

/// A key that holds an anchor is there for its aliases.
bool holds_anchor(Location key) {
  const std::string_view rest = source_text(key.file).substr(key.offset);
  const std::string_view line = rest.substr(0, rest.find('\n'));
  return contains(line, "&") && Regex::get(R"(\A\S+:\s+&\w)").matches(line);
}

class DataSurvey {
 public:
  DataSurvey(const Environment& environment, const Site& site, Survey& survey, Findings& findings)
      : environment_(environment), site_(site), survey_(survey), findings_(findings) {}

  /// The global hiera.yaml may be outside the repository, and still lead into it.
  void add_layer(const std::string& config_path, bool of_module) {
    if (!path_exists(config_path) || !seen_.insert(config_path).second) return;
    const auto add = [&] {
      const auto config = hiera::parse_config(add_source(config_path, read_text_file(config_path), Quoting::Secret));
      std::vector<hiera::LevelConfig> levels = config->hierarchy;
      if (config->default_hierarchy)
        levels.insert(levels.end(), config->default_hierarchy->begin(), config->default_hierarchy->end());
      for (hiera::LevelConfig& level : levels) {
        if (level.datadir.empty() && config->version == 3)
          level.datadir = join_path(environment_.directory(), "hieradata");
        // The other environments are not in this checkout.
        if (!site_.holds(level.datadir)) level.datadir = with_environment_name(level.datadir, environment_);
        add_level(level, of_module, !of_module || site_.wrote(config_path));
        note_data_directory(level, parent_path(config_path));
      }
    };
    if (site_.holds(config_path)) {
      ++findings_.file_count;
      findings_.attempt(add);
    } else {
      succeeds(add);
    }
  }

  /// After all layers, since two may share a directory.
  void add_remaining_files() {
    for (const std::string& glob : backend_globs_) {
      for (const std::string& path : files_matching(glob)) {
        if (!is_data_file_name(path) || !seen_.insert(path).second) continue;
        skim_file(path);
        survey_.backend_file_count += site_.wrote(path) ? 1 : 0;
      }
    }
    for (const std::string& directory : data_directories_) {
      for (const std::string& path : files_ending(directory, {""})) {
        if (is_data_file_name(path) && site_.wrote(path) && seen_.insert(path).second) add_unlisted_file(path);
      }
    }
  }

  void add_inventory(Inventory& inventory) {
    findings_.attempt([&] {
      for (const Error& error : inventory.validate()) findings_.add(Severity::Error, error);
      for (const std::string& path : inventory.files()) add_inventory_file(path);
    });
  }

  /// Last, because any file's `lookup_options` may make a key Sensitive.
  void report_scalars() const {
    for (const LossyScalar& scalar : scalars_) {
      const std::string key = scalar.keys.empty() ? "" : scalar.keys.front();
      const auto covers = [&](const std::string& name) {
        return name.starts_with('^') ? Regex::get(name).matches(key) : name == key;
      };
      findings_.attempt(
          [&] { findings_.add(Severity::Warning, scalar.warning(std::ranges::any_of(sensitive_, covers)), key); });
    }
  }

 private:
  void add_level(const hiera::LevelConfig& level, bool of_module, bool is_own) {
    using Form = hiera::LevelConfig::Form;
    const bool has_files = level.form != Form::None && level.form != Form::Uris && !level.datadir.empty();
    const std::optional<hiera::Format> format = format_of_level(level);
    const auto note = [&](std::string_view text, Location location, bool matters) {
      if (is_own) note_variables(text, level, location, matters);
    };
    bool has_data = !has_files || !format;
    for (size_t i = level.form == Form::Mapped ? 2 : 0; i < level.patterns.size(); ++i) {
      const bool matches = has_files && add_files(level, level.patterns[i], of_module);
      note(level.patterns[i], i < level.pattern_locations.size() ? level.pattern_locations[i] : level.location,
           matches || !has_files || !format);
      has_data = has_data || matches;
    }
    if (level.form == Form::Mapped) note(fmt::format("%{{{}}}", level.patterns.front()), level.location, has_data);
    if (has_files) note(level.datadir, level.location, has_data);
    each_leaf(level.options, [&](const Value& option) {
      note(option.string_or(), level.location, true);
      // A backend may take the place of its files from an option.
      if (!format && !has_files && contains(option.string_or(), "/"))
        note_backend_path(absolute_path(option.as_string(), environment_.directory()));
    });
  }

  /// Returns whether any file matches.
  bool add_files(const hiera::LevelConfig& level, const std::string& pattern, bool of_module) {
    const std::string path = hiera::path_from(level.datadir, pattern);
    const std::optional<hiera::Format> format = format_of_level(level);
    if (!format) {
      note_backend_path(path);
      return false;
    }
    std::string glob = glob_for_path(path);
    if (!glob.ends_with(level.extension)) glob += level.extension;
    const std::vector<std::string> files = files_matching(glob);
    for (const std::string& file : files) {
      if (!seen_.insert(file).second) continue;
      if (site_.holds(file)) {
        add_data_file(file, *format, of_module);
      } else {
        skim_file(file);
      }
    }
    return !files.empty();
  }

  /// A backend of the site's own may add a suffix to its path, or take it for a directory.
  void note_backend_path(const std::string& path) {
    if (std::string glob = glob_for_path(path) + "*"; site_.holds(glob)) backend_globs_.insert(std::move(glob));
  }

  void note_variables(std::string_view text, const hiera::LevelConfig& level, Location location, bool matters) {
    const bool is_mapped = level.form == hiera::LevelConfig::Form::Mapped;
    for (auto found = hiera::Placeholder::find(text, 0); found; found = hiera::Placeholder::find(text, found->end)) {
      const std::string_view name = found->argument;
      if (name.empty() || !found->method.empty() || (is_mapped && name.substr(0, name.find('.')) == level.patterns[1]))
        continue;
      survey_.hierarchy_variables.push_back({std::string(name), level.name, location, matters});
    }
  }

  /// A variable may hold slashes, so a star here crosses directories.
  std::vector<std::string> files_matching(const std::string& glob) {
    // The checkout's own path is no glob.
    const size_t wild = glob.find_first_of("*?[{", site_.holds(glob) ? site_.root().size() : 0);
    if (wild == std::string::npos) return is_file(glob) ? std::vector{glob} : std::vector<std::string>();
    const std::string directory = glob.substr(0, glob.rfind('/', wild));
    std::vector<std::string> files = find_or_make(listings_, directory, [&] { return files_ending(directory, {""}); });
    std::erase_if(files, [&](std::string_view path) {
      return !glob_matches(std::string_view(glob).substr(directory.size()), path.substr(directory.size()),
                           {.braces = true});
    });
    return files;
  }

  void note_data_directory(const hiera::LevelConfig& level, std::string_view config_directory) {
    if (!level.datadir.starts_with('/') || !format_of_level(level)) return;
    const std::string directory = glob_for_path(absolute_path(level.datadir));
    // One that holds more than data has other YAML files.
    if (!is_within(config_directory, directory) && !is_within(environment_.directory(), directory) &&
        site_.wrote(directory + "/"))
      data_directories_.insert(directory);
  }

  void add_unlisted_file(const std::string& path) {
    ++findings_.file_count;
    findings_.attempt(
        [&] { hiera::DataFile(path, path.ends_with(".json") ? hiera::Format::Json : hiera::Format::Yaml); });
    survey_.unlisted_files.push_back(path);
  }

  void add_data_file(const std::string& path, hiera::Format format, bool of_module) {
    ++findings_.file_count;
    const bool is_valid = findings_.attempt([&] {
      const hiera::DataFile file(path, format);
      const Value& contents = file.contents();
      if (!contents.is_hash()) {
        if (!contents.truthy() && format == hiera::Format::Yaml) return;
        throw Error("hiera-not-a-hash", "a data file must hold a hash, not {}", a_type_label(contents))
            .at(file.start());
      }
      for (const auto& [key, value] : contents.as_hash()) note_strings(value);
      note_sensitive_keys(contents.as_hash().get("lookup_options"));
      if (!site_.wrote(path)) return;
      note_keys(file, of_module);
      if (format == hiera::Format::Yaml) add_scalars(path, YamlDialect::Ruby);
    });
    if (!is_valid) skim_file(path);
  }

  void skim_file(const std::string& path) {
    survey_.skim(empty_on_error<std::string>([&] { return read_file(path); }), false);
  }

  void note_keys(const hiera::DataFile& file, bool of_module) {
    for (const auto& [key, value] : file.contents().as_hash()) {
      if (!key.is_string() || key == "lookup_options") continue;
      const Location location = file.location_of(key.as_string());
      if (!holds_anchor(location)) survey_.keys.push_back({std::string(key.as_string()), location, of_module});
    }
  }

  void note_strings(const Value& value) {
    each_leaf(value, [&](const Value& leaf) {
      if (leaf.is_string()) survey_.skim_string(leaf.as_string());
    });
  }

  void note_sensitive_keys(const Value& options) {
    if (!options.is_hash()) return;
    for (const auto& [name, option] : options.as_hash()) {
      if (contains(display(option), "Sensitive")) sensitive_.push_back(display(name));
    }
  }

  void add_scalars(const std::string& path, YamlDialect dialect) {
    for (LossyScalar& scalar : find_lossy_scalars(path, dialect)) scalars_.push_back(std::move(scalar));
  }

  void add_inventory_file(const std::string& path) {
    ++findings_.file_count;
    try {
      add_scalars(path, YamlDialect::Python);
      const std::string text = read_text_file(path);
      Regex::get(R"([\w:@-]+)").each_match(text, [&](const Match& match) {
        if (!match.text().ends_with(':')) survey_.mention(puppet_class_of(match.text()));
      });
    } catch (const Error&) {
      // The inventory has reported a file that does not parse.
    }
  }

  const Environment& environment_;
  const Site& site_;
  Survey& survey_;
  Findings& findings_;
  StringSet seen_;
  StringMap<std::vector<std::string>> listings_;  ///< The files below each directory.
  std::set<std::string> backend_globs_;
  std::set<std::string> data_directories_;
  std::vector<LossyScalar> scalars_;
  std::vector<std::string> sensitive_;  ///< Keys, and patterns that start with `^`.
};

}  // namespace

void survey_data(const Environment& environment, const Site& site, Inventory* inventory, Survey& survey,
                 Findings& findings) {
  // A compile gives these only for the first node that reads the file.
  WarningTrap trap(site);
  DataSurvey data(environment, site, survey, findings);
  data.add_layer(environment.settings().string("hiera_config"), false);
  data.add_layer(join_path(environment.directory(), "hiera.yaml"), false);
  for (const std::string& module : site.modules()) data.add_layer(join_path(module, "hiera.yaml"), true);
  data.add_remaining_files();
  if (inventory != nullptr) data.add_inventory(*inventory);
  data.report_scalars();
  for (const Error& warning : trap.warnings) findings.add(Severity::Warning, warning);
}

}  // namespace bunraku::preview
