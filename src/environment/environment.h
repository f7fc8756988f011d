#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "support/non_copyable.h"
#include "support/string_map.h"
#include "value/value.h"

namespace bunraku {

class ModuleLocks;
class TreePin;

/// One copy of a module: a directory on the module path.
class Module {
 public:
  Module(std::string name, std::string path) : name_(std::move(name)), path_(std::move(path)) {}

  const std::string& name() const { return name_; }
  const std::string& path() const { return path_; }
  /// metadata.json as a frozen Hash, read on first use. Undef if it is absent or, after a warning, malformed.
  const Value& metadata() const;
  /// Empty if the metadata gives none.
  std::string version() const;

 private:
  std::string name_;
  std::string path_;
  mutable std::optional<Value> metadata_;
};

/// Whether a directory of this name can be a module.
bool is_module_name(std::string_view name);
/// The copies in one directory of a module path, sorted by name.
std::vector<Module> modules_in(const std::string& directory);

/// Throws Error unless an environment can have this name.
void check_environment_name(std::string_view name);

/// A directory environment: where its manifests and modules are. Modules are found on first use and then kept, so
/// pointers to them last as long as the environment.
class Environment : NonCopyable {
 public:
  /// The environment that the setting `environment` names. `settings` must outlive it. The flags `--modulepath` and
  /// `--manifest` override environment.conf. Throws Error if there is no such environment; `production` needs no
  /// directory.
  explicit Environment(const Settings& settings);
  /// With a `version` that an earlier one gave, it reads that version of the code, even after a deploy. Its paths
  /// then lead to where the version is kept; if it is not, this throws Error "code-version-gone".
  Environment(const Settings& settings, std::string_view name, std::string_view version = "");
  /// The environment of a catalog that was compiled elsewhere. It is only a name: it has no directory and no modules,
  /// and its Ruby is the plugins in `libdir`.
  struct Remote {
    std::string_view name;
  };
  Environment(const Settings& settings, Remote remote);
  ~Environment();

  /// Those that it was given, under the profile that environment.conf may set.
  const Settings& settings() const { return own_settings_ ? *own_settings_ : settings_; }
  /// Whether environment.conf sets `compat`, and no flag overrides it.
  bool has_own_profile() const { return own_settings_ != nullptr; }
  const std::string& name() const { return name_; }
  bool is_remote() const { return is_remote_; }
  /// Empty if the environment has no directory.
  const std::string& directory() const { return directory_; }
  /// Whether specs compile in it. Code is then loaded as under rspec-puppet, and docs/testing.md says how that differs.
  bool under_test() const { return under_test_; }
  void put_under_test() { under_test_ = true; }
  /// A module's hiera.yaml, whether or not it exists. Empty if a spec has turned the module's data off.
  std::string hiera_config_of(const Module& module) const;
  /// By the name of the module.
  void replace_hiera_configs(StringMap<std::string> paths) { hiera_configs_ = std::move(paths); }
  /// What keeps a deploy from changing this environment under its reader.
  TreePin& pin() const { return *pin_; }
  /// The version of the code that it reads, as `CodeVersion::text`.
  const std::string& version() const { return version_; }
  /// The modules.lock of its directory, and before that those beside the directories of a `--modulepath`.
  const ModuleLocks& locks() const;
  /// A setting as this environment sees it: `manifest`, `modulepath` and `config_version` are its own, and
  /// environment.conf may override a few more. This is the value of `$settings::name`.
  Value setting(std::string_view name) const;

  /// The main manifest, a file or a directory; empty if there is none.
  const std::string& manifest() const { return manifest_; }
  /// For `apply FILE`.
  void set_manifest(std::string path) { manifest_ = std::move(path); }
  /// The files of the main manifest, in the order in which they are evaluated. None if it is absent.
  std::vector<std::string> manifest_files() const;
  /// A catalog's version: the output of the `config_version` command as a String, or else the time as an Integer.
  Value config_version() const;

  /// Absolute directories, with globs expanded.
  const std::vector<std::string>& module_path() const { return module_path_; }
  /// The copy that wins, or null. Everything that needs a module asks here. This and the next three throw Error
  /// for a locked module of which no copy is at the locked version.
  const Module* find_module(std::string_view name) const;
  /// The winning copy of each module, in the order of the module path and then by name.
  const std::vector<const Module*>& modules() const;
  /// The module whose directory holds `path`, or null.
  const Module* module_holding(std::string_view path) const;
  /// The `lib` directories that exist, in the order in which Ruby searches them: the modules', then those in
  /// `vendormoduledir`, which supplies libraries even when it is not on the module path.
  const std::vector<std::string>& library_directories() const;

  /// What `module/path` names under the module's `files` or `templates`, if it exists. An absolute path stands for
  /// itself, and is returned whether or not it exists.
  std::optional<std::string> find_file(std::string_view name) const;
  std::optional<std::string> find_template(std::string_view name) const;

 private:
  void read_configuration();
  void take_profile(const std::string& compat);
  void pin_module_path();
  void use_kept_paths();
  std::optional<Module> choose_copy(std::string_view name) const;

  const Settings& settings_;
  std::unique_ptr<Settings> own_settings_;
  std::string name_;
  bool is_remote_ = false;
  bool under_test_ = false;
  std::string directory_;
  std::string version_;
  std::string manifest_;
  std::string version_command_;
  std::vector<std::string> module_path_;
  StringMap<Value> overrides_;
  StringMap<std::string> hiera_configs_;
  std::unique_ptr<TreePin> pin_;
  mutable std::unique_ptr<ModuleLocks> locks_;
  mutable StringMap<std::optional<Module>> chosen_;
  mutable std::optional<std::vector<const Module*>> modules_;
  mutable std::optional<std::vector<std::string>> library_directories_;
};

}  // namespace bunraku
