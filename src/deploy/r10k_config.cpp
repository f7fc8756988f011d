#include "deploy/r10k_config.h"

#include <algorithm>

#include "deploy/data_fields.h"
#include "environment/setting_values.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/key_places.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// One hash of the file. What is absent reads as empty; what has the wrong type is an error.
class ConfigSection {
 public:
  ConfigSection(Value data, const KeyPlaces& places) : data_(std::move(data)), places_(places) {}

  Value value(std::string_view key) const { return field_of(data_, key); }
  Location place(std::string_view key) const { return places_.of_key(data_, key); }

  Error mistake(std::string_view key, std::string_view wanted) const {
    return Error("r10k-config-invalid", "'{}' must be {}", key, wanted).at(place(key));
  }

  std::string text(std::string_view key, std::string_view fallback = "") const {
    if (value(key).truthy() && !value(key).is_string()) throw mistake(key, "a string");
    return value(key).truthy() ? text_of(data_, key) : std::string(fallback);
  }

  bool flag(std::string_view key) const {
    if (!value(key).is_undef() && !value(key).is_boolean()) throw mistake(key, "true or false");
    return value(key).truthy();
  }

  std::vector<std::string> texts(std::string_view key) const {
    std::vector<std::string> found;
    if (value(key).is_undef()) return found;
    for (const Value& item : flatten(value(key))) {
      if (!item.is_string() && !item.is_integer()) throw mistake(key, "a list of strings");
      found.push_back(item.is_string() ? std::string(item.as_string()) : std::to_string(item.as_integer()));
    }
    return found;
  }

  ConfigSection section(std::string_view key) const {
    if (!value(key).is_undef() && !value(key).is_hash()) throw mistake(key, "a hash");
    return {value(key), places_};
  }

  /// Warns of every other key, be it misspelt or a feature that we lack.
  void expect_only(std::string_view keys) const {
    if (!data_.is_hash()) return;
    const std::vector<std::string_view> known = split(keys, " ");
    for (const auto& [key, unused] : data_.as_hash()) {
      if (!key.is_string() || std::find(known.begin(), known.end(), key.as_string()) != known.end()) continue;
      const auto near = nearest_name(key.as_string(), {known.begin(), known.end()});
      log::warning(fmt::format("ignoring '{}', which is not supported here{}", key.as_string(),
                               near ? fmt::format("; did you mean '{}'?", *near) : ""),
                   place(key.as_string()));
    }
  }

 private:
  Value data_;
  const KeyPlaces& places_;
};

ControlRepository read_control_repository(const ConfigSection& all, std::string_view name) {
  const ConfigSection source = all.section(name);
  if (source.text("type", "git") != "git") throw source.mistake("type", "git: no other kind of source is supported");
  source.expect_only(
      "type remote basedir prefix strip_component invalid_branches ignore_branch_prefixes filter_command "
      "puppetfile_name");
  if (source.text("remote").empty() || source.text("basedir").empty()) {
    throw all.mistake(name, "a hash with 'remote' and 'basedir'");
  }
  const std::string invalid = source.text("invalid_branches", "correct_and_warn");
  if (invalid != "correct_and_warn" && invalid != "correct" && invalid != "error") {
    throw source.mistake("invalid_branches", "correct_and_warn, correct or error");
  }
  return {std::string(name),
          source.text("remote"),
          absolute_path(source.text("basedir")),
          source.value("prefix"),
          source.text("strip_component"),
          invalid,
          source.texts("ignore_branch_prefixes"),
          source.text("filter_command"),
          source.text("puppetfile_name", "Puppetfile")};
}

void read_deploy_section(const ConfigSection& deploy, R10kConfig& config) {
  deploy.expect_only(
      "write_lock purge_levels purge_allowlist purge_whitelist exclude_spec generate_types puppet_path puppet_conf");
  config.write_lock = deploy.text("write_lock");
  config.exclude_spec = deploy.flag("exclude_spec");
  config.purge_allowlist =
      deploy.texts(deploy.value("purge_allowlist").is_undef() ? "purge_whitelist" : "purge_allowlist");
  if (!deploy.value("purge_levels").is_undef()) config.purge_levels = deploy.texts("purge_levels");
  for (const std::string& level : config.purge_levels) {
    if (level != "deployment" && level != "environment" && level != "puppetfile") {
      throw deploy.mistake("purge_levels", "some of deployment, environment and puppetfile");
    }
  }
}

void read_git_section(const ConfigSection& top, const KeyPlaces& places, Sources& sources) {
  const ConfigSection git = top.section("git");
  git.expect_only("provider username proxy private_key repositories default_ref");
  sources.default_ref = git.text("default_ref");
  // Under r10k's other provider, git's own configuration chooses the key.
  const bool keyed = git.text("provider") == "rugged";
  sources.git_access.push_back({"", git.text("proxy", top.text("proxy")), keyed ? git.text("private_key") : ""});
  for (const Value& entry : items_of(top.value("git"), "repositories")) {
    const ConfigSection one(entry, places);
    one.expect_only("remote proxy private_key");
    if (one.text("remote").empty()) throw git.mistake("repositories", "a list of hashes, each with a 'remote'");
    sources.git_access.push_back({one.text("remote"), one.text("proxy"), keyed ? one.text("private_key") : ""});
  }
}

void read_forge_section(const ConfigSection& top, Sources& sources) {
  const ConfigSection forge = top.section("forge");
  forge.expect_only("baseurl proxy authorization_token allow_puppetfile_override");
  if (!forge.text("baseurl").empty() && !sources.forge_is_fixed) {
    sources.forge = forge.text("baseurl");
    sources.forge_is_fixed = !forge.flag("allow_puppetfile_override");
  }
  // A token of the public Forge is 64 hexadecimal digits, and is written without its scheme.
  const std::string token = forge.text("authorization_token", sources.forge_authorization);
  const bool bare = token.size() == 64 && token.find_first_not_of("0123456789abcdef") == std::string::npos;
  sources.forge_authorization = bare ? "Bearer " + token : token;
  sources.forge_proxy = forge.text("proxy", top.text("proxy"));
}

std::string find_r10k_config() {
  for (const char* path : {"r10k.yaml", "/etc/puppetlabs/r10k/r10k.yaml", "/etc/r10k.yaml"}) {
    if (is_file(path)) return path;
  }
  return "";
}

}  // namespace

bool R10kConfig::purges(std::string_view level) const {
  return std::find(purge_levels.begin(), purge_levels.end(), level) != purge_levels.end();
}

R10kConfig read_r10k_config(const std::optional<std::string>& given, Sources& sources) {
  R10kConfig config{.path = given ? *given : find_r10k_config()};
  if (config.path.empty()) return config;
  KeyPlaces places;
  const uint32_t file = add_source(config.path, read_text_file(config.path), Quoting::Secret);
  const Value data = parse_yaml_source(file, {.places = &places});
  if (!data.is_hash()) throw Error("r10k-config-invalid", "this file must hold a hash of settings").at({file, 0});
  const ConfigSection top(data, places);
  top.expect_only("sources cachedir pool_size postrun proxy git forge deploy purgedirs");

  if (const std::string cache = top.text("cachedir"); !cache.empty()) sources.cache = expand_path(cache);
  if (const Value size = top.value("pool_size"); !size.is_undef()) {
    if (!size.is_integer() || size.as_integer() < 1) throw top.mistake("pool_size", "a whole number above 0");
    sources.jobs = static_cast<size_t>(size.as_integer());
  }
  if (top.value("postrun").is_string()) throw top.mistake("postrun", "a list: the program, then its arguments");
  config.postrun = top.texts("postrun");
  read_git_section(top, places, sources);
  read_forge_section(top, sources);
  read_deploy_section(top.section("deploy"), config);
  const ConfigSection all = top.section("sources");
  if (const Value listed = top.value("sources"); listed.is_hash()) {
    for (const auto& [name, unused] : listed.as_hash()) {
      if (!name.is_string()) throw top.mistake("sources", "a hash whose keys are strings");
      config.repositories.push_back(read_control_repository(all, name.as_string()));
    }
  }
  return config;
}

}  // namespace bunraku
