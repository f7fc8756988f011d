#include <algorithm>

#include "hiera/config.h"
#include "hiera/data_file.h"
#include "preview/check/survey.h"
#include "preview/check/yaml_scalars.h"
#include "support/files.h"
#include "support/glob.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

std::string with_variables_as_stars(std::string_view pattern) {
  return Regex::get(R"(%\{[^}]*\}|\*\*/)").replace_all(pattern, "*");
}

/// Nothing for a backend whose files only its own code can read.
std::optional<hiera::Format> format_of_level(const hiera::LevelConfig& level) {
  return level.function == "eyaml_lookup_key" ? hiera::Format::Yaml : hiera::format_read_by(level.function);
}

/// A key that holds an anchor is there for its aliases.
bool holds_anchor(Location key) {
  const std::string_view rest = source_text(key.file).substr(key.offset);
  return Regex::get(R"(\A\S+:\s+&\w)").matches(rest.substr(0, rest.find('\n')));
}

class DataSurvey {
 public:
  DataSurvey(const Site& site, Survey& survey, Findings& findings)
      : site_(site), survey_(survey), findings_(findings) {}

  void add_layer(const std::string& config_path, bool of_module) {
    if (!path_exists(config_path) || !seen_.insert(config_path).second) return;
    ++findings_.file_count;
    findings_.attempt([&] {
      const auto config = hiera::parse_config(add_source(config_path, read_text_file(config_path), Quoting::Secret));
      std::vector<hiera::LevelConfig> levels = config->hierarchy;
      if (config->default_hierarchy)
        levels.insert(levels.end(), config->default_hierarchy->begin(), config->default_hierarchy->end());
      for (const hiera::LevelConfig& level : levels) add_level(level, of_module);
      for (const hiera::LevelConfig& level : levels) add_unread_files(level, parent_path(config_path));
    });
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
          [&] { findings_.add(Severity::Warning, scalar.warning(std::ranges::any_of(sensitive_, covers))); });
    }
  }

 private:
  void add_level(const hiera::LevelConfig& level, bool of_module) {
    using Form = hiera::LevelConfig::Form;
    if (level.form == Form::None || level.form == Form::Uris || level.datadir.empty()) return;
    const std::optional<hiera::Format> format = format_of_level(level);
    for (size_t i = level.form == Form::Mapped ? 2 : 0; i < level.patterns.size(); ++i) {
      std::string glob = with_variables_as_stars(hiera::path_from(level.datadir, level.patterns[i]));
      if (!glob.ends_with(level.extension)) glob += level.extension;
      for (const std::string& path : files_matching(glob)) {
        if (seen_.insert(path).second && format) add_data_file(path, *format, of_module);
      }
    }
  }

  /// A variable may hold slashes, so a star here crosses directories.
  static std::vector<std::string> files_matching(const std::string& glob) {
    const size_t wild = glob.find_first_of("*?[{");
    if (wild == std::string::npos) return is_file(glob) ? std::vector{glob} : std::vector<std::string>();
    std::vector<std::string> files = files_ending(glob.substr(0, glob.rfind('/', wild)), {""});
    std::erase_if(files, [&](const std::string& path) { return !glob_matches(glob, path, {.braces = true}); });
    return files;
  }

  /// A file that is misnamed, such as `common.yml`, is passed over in silence by every lookup.
  void add_unread_files(const hiera::LevelConfig& level, std::string_view config_directory) {
    if (!level.datadir.starts_with('/') || !format_of_level(level)) return;
    const std::string directory = absolute_path(level.datadir);
    if (directory.size() <= config_directory.size() || !site_.wrote(directory + "/") || !seen_.insert(directory).second)
      return;
    for (const std::string& path : files_ending(directory, {".yaml", ".yml", ".eyaml", ".json"})) {
      if (!seen_.insert(path).second) continue;
      ++findings_.file_count;
      findings_.attempt(
          [&] { hiera::DataFile(path, path.ends_with(".json") ? hiera::Format::Json : hiera::Format::Yaml); });
      findings_.add(Severity::Warning,
                    Error("unread-file", "nothing reads this file: no level of the hierarchy has its path")
                        .at(location_at_line(path, 1)));
    }
  }

  void add_data_file(const std::string& path, hiera::Format format, bool of_module) {
    ++findings_.file_count;
    findings_.attempt([&] {
      const hiera::DataFile file(path, format);
      const Value& contents = file.contents();
      if (!contents.is_hash()) {
        if (!contents.truthy() && format == hiera::Format::Yaml) return;
        throw Error("hiera-not-a-hash", "a data file must hold a hash, not {}", a_type_label(contents))
            .at(file.start());
      }
      note_strings(contents);
      note_sensitive_keys(contents.as_hash().get("lookup_options"));
      if (!site_.wrote(path)) return;
      note_keys(file, of_module);
      if (format == hiera::Format::Yaml) add_scalars(path, YamlDialect::Ruby);
    });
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
      if (!leaf.is_string()) return;
      survey_.mention(leaf.as_string());
      if (!contains(leaf.as_string(), "%{")) return;
      Regex::get(R"(%\{\s*(?:lookup|hiera|alias)\(\s*['"](.+?)['"]\s*\))")
          .each_match(leaf.as_string(), [&](const Match& match) { survey_.name_key(*match.group(1)); });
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
        survey_.mention(puppet_class_of(match.text()));
      });
    } catch (const Error&) {
      // The inventory has reported a file that does not parse.
    }
  }

  const Site& site_;
  Survey& survey_;
  Findings& findings_;
  StringSet seen_;
  std::vector<LossyScalar> scalars_;
  std::vector<std::string> sensitive_;  ///< Keys, and patterns that start with `^`.
};

}  // namespace

void survey_data(const Environment& environment, const Site& site, Inventory* inventory, Survey& survey,
                 Findings& findings) {
  DataSurvey data(site, survey, findings);
  if (const std::string global = environment.settings().string("hiera_config"); site.wrote(global))
    data.add_layer(global, false);
  data.add_layer(join_path(environment.directory(), "hiera.yaml"), false);
  for (const std::string& module : site.modules()) data.add_layer(join_path(module, "hiera.yaml"), true);
  if (inventory != nullptr) data.add_inventory(*inventory);
  data.report_scalars();
}

}  // namespace bunraku::preview
