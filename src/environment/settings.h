#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "environment/file_options.h"
#include "environment/profile.h"
#include "support/source.h"
#include "support/string_map.h"
#include "value/value.h"

namespace bunraku {

/// Decides which section of puppet.conf applies besides [main]. `apply` runs as User.
enum class RunMode : uint8_t { User, Agent, Server };

enum class SettingType : uint8_t {
  String,
  Boolean,
  Integer,
  Duration,  ///< Seconds, written as `90`, `30m`, `2h`, `1d` or `1y`.
  Lifetime,  ///< A duration or `unlimited`.
  File,      ///< A file or directory, made absolute.
  Path,      ///< Directories between colons, each made absolute.
  List,      ///< Items between commas.
  Pairs,     ///< A List whose items are split again at colons.
  Choice,
  Priority,  ///< A niceness, or `high`, `normal`, `low` or `idle`.
  Autosign,  ///< A Boolean or a file.
};

struct SettingDefinition {
  std::string_view name;
  SettingType type = SettingType::String;
  /// As it would be written in puppet.conf. Null if there is none, or if it depends on the machine.
  const char* default_text = nullptr;
  std::string_view choices;  ///< For a Choice, between commas.
};

/// Every setting, sorted by name.
std::span<const SettingDefinition> all_settings();
/// Null for an unknown name.
const SettingDefinition* find_setting(std::string_view name);

/// Puppet's settings. Precedence: `set` and flags, the run mode's section of puppet.conf, [main], the default.
/// Values are interpolated (`$confdir/x`) and checked on first use. The getters throw Error for a bad value or an
/// unknown name.
class Settings {
 public:
  /// Only defaults: no file is read. `application` is the value of the setting `name`.
  explicit Settings(RunMode mode = RunMode::User, std::string_view application = "apply");

  /// Gives a value as a flag does.
  void set(std::string_view name, std::string_view text);
  /// If `arguments[position]` is a setting's flag (`--name value`, `--name=value`, `--name`, `--no-name`), applies it,
  /// moves past it and returns true.
  bool take_flag(const std::vector<std::string>& arguments, size_t& position);
  /// Reads the file that the setting `config` names, if it exists. Unknown settings in it are ignored.
  void load_config_file();
  /// Reads another section of puppet.conf in place of the run mode's.
  void use_section(std::string_view section);

  /// Throws now for any value given by a flag that is not valid, and not at its first use.
  void check_flags() const;

  RunMode run_mode() const { return mode_; }
  /// What `Puppet[name]` gives, except that Ruby's symbols are strings. Undef for a setting without a value. Frozen.
  Value value(std::string_view name) const;
  /// Any setting as text; empty if it has no value.
  std::string string(std::string_view name) const;
  bool boolean(std::string_view name) const;
  /// An Integer, or a Duration or Lifetime in seconds. `unlimited` is the largest number.
  int64_t integer(std::string_view name) const;
  /// The directories of a Path, or the comma-separated items of any other setting.
  std::vector<std::string> list(std::string_view name) const;
  /// `vendormoduledir`, which unlike Puppet's may name several, between colons.
  std::vector<std::string> vendor_directories() const;
  /// Whether `set` or a flag gave the value.
  bool given_by_flag(std::string_view name) const;
  /// Whether anything but the default gave the value.
  bool given(std::string_view name) const;
  /// The paths that puppet.conf follows with `{owner = ...}` for this command, sorted.
  std::vector<std::string> with_file_options() const;
  /// Each option as the first of the command's sections gives it, even if a flag gives the path. None if
  /// `manage_internal_file_permissions` is off. Throws Error for a malformed one.
  FileOptions file_options(std::string_view name) const;
  /// Replaces each `$name` and `${name}` with that setting, and `$environment` with `environment` if there is one.
  std::string interpolate(std::string_view text, std::string_view environment = "") const;

  /// The profile, 7, 8 or 9: whose defaults and behaviour apply.
  int compat() const;
  /// The Puppet or OpenVox that we report being. It lasts until a setting changes.
  const PuppetRelease& release() const;
  /// Its version, such as "7.23.0".
  std::string_view puppet_version() const { return release().version; }
  /// What `server` or `agent` kept in `confdir`. A user whose own `confdir` has none gets the machine's.
  const std::optional<KeptProfile>& kept_profile() const;
  std::string kept_profile_path() const;

 private:
  struct Given {
    std::string text;
    Location location;
    std::string file_options;
  };

  /// The lines of puppet.conf that set it for this command, the strongest first.
  std::vector<const Given*> lines_for(std::string_view name) const;
  const Given* find_given(std::string_view name) const;
  std::optional<std::string> default_text(const SettingDefinition& definition) const;
  Value resolve(const SettingDefinition& definition) const;
  void forget_resolved();

  RunMode mode_;
  std::string application_;
  std::string section_;
  StringMap<Given> flags_;
  StringMap<StringMap<Given>> sections_;
  mutable StringMap<Value> resolved_;
  mutable std::vector<std::string_view> resolving_;
  mutable std::optional<std::optional<KeptProfile>> kept_profile_;
  mutable std::optional<PuppetRelease> release_;
};

/// Our own version, such as "0.1.0".
std::string_view program_version();
/// A file or directory of ours that is not compiled, such as "ruby" or "modules", under PREFIX/share/bunraku.
std::string data_path(std::string_view name);
/// A compiled part, such as a plugin, under PREFIX/lib/bunraku.
std::string library_path(std::string_view name);

}  // namespace bunraku
