#include "deploy/r10k_config.h"

#include "environment/setting_values.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

/// Warns of every other key, be it misspelt or a feature that we lack.
void expect_only(const ConfigValue& section, std::string_view keys) {
  if (section.value().is_undef()) return;
  const std::vector<std::string_view> known = split(keys, " ");
  for (const auto& [key, unused] : section.map()) {
    if (!key.is_string() || contains(known, key.as_string())) continue;
    const auto near = nearest_name(key.as_string(), {known.begin(), known.end()});
    log::warning(fmt::format("ignoring '{}', which is not supported here{}", key.as_string(),
                             near ? fmt::format("; did you mean '{}'?", *near) : ""),
                 section[key.as_string()].location());
  }
}

std::vector<std::string> optional_strings(const ConfigValue& list) {
  return list.value().is_undef() ? std::vector<std::string>() : list.flat_strings(true);
}

ControlRepository read_control_repository(const std::string& name, const ConfigValue& source) {
  if (source["type"].string_or("git") != "git")
    throw source["type"].must_be("git: no other kind of source is supported");
  expect_only(source,
              "type remote basedir prefix strip_component invalid_branches ignore_branch_prefixes filter_command "
              "puppetfile_name");
  if (source["remote"].string_or().empty() || source["basedir"].string_or().empty()) {
    throw source.must_be("a map with 'remote' and 'basedir'");
  }
  const ConfigValue invalid = source["invalid_branches"];
  if (invalid.truthy()) invalid.choice({"correct_and_warn", "correct", "error"});
  return {name,
          source["remote"].string_or(),
          absolute_path(source["basedir"].string_or()),
          source["prefix"].value(),
          source["strip_component"].string_or(),
          invalid.string_or("correct_and_warn"),
          optional_strings(source["ignore_branch_prefixes"]),
          source["filter_command"].string_or(),
          source["puppetfile_name"].string_or("Puppetfile")};
}

void read_deploy_section(const ConfigValue& deploy, R10kConfig& config) {
  expect_only(
      deploy,
      "write_lock purge_levels purge_allowlist purge_whitelist exclude_spec generate_types puppet_path puppet_conf");
  config.write_lock = deploy["write_lock"].string_or();
  config.exclude_spec = deploy["exclude_spec"].flag();
  config.purge_allowlist =
      optional_strings(deploy[deploy["purge_allowlist"].value().is_undef() ? "purge_whitelist" : "purge_allowlist"]);
  if (!deploy["purge_levels"].value().is_undef()) config.purge_levels = optional_strings(deploy["purge_levels"]);
  for (const std::string& level : config.purge_levels) {
    if (level != "deployment" && level != "environment" && level != "puppetfile") {
      throw deploy["purge_levels"].must_be("some of deployment, environment and puppetfile");
    }
  }
}

void read_git_section(const ConfigValue& top, Sources& sources) {
  const ConfigValue git = top["git"];
  expect_only(git, "provider username proxy private_key repositories default_ref");
  sources.default_ref = git["default_ref"].string_or();
  // Under r10k's other provider, git's own configuration chooses the key.
  const bool keyed = git["provider"].string_or() == "rugged";
  sources.git_access.push_back(
      {"", git["proxy"].string_or(top["proxy"].string_or()), keyed ? git["private_key"].string_or() : ""});
  const ConfigValue repositories = git["repositories"];
  if (!repositories.value().is_array()) return;
  for (const ConfigValue& one : repositories.list("a repository")) {
    if (!one.value().get("remote").truthy() || one["remote"].string_or().empty()) {
      throw repositories.must_be("a list of maps, each with a 'remote'");
    }
    expect_only(one, "remote proxy private_key");
    sources.git_access.push_back(
        {one["remote"].string_or(), one["proxy"].string_or(), keyed ? one["private_key"].string_or() : ""});
  }
}

void read_forge_section(const ConfigValue& top, Sources& sources) {
  const ConfigValue forge = top["forge"];
  expect_only(forge, "baseurl proxy authorization_token allow_puppetfile_override");
  if (!forge["baseurl"].string_or().empty() && !sources.forge_is_fixed) {
    sources.forge = forge["baseurl"].string_or();
    sources.forge_is_fixed = !forge["allow_puppetfile_override"].flag();
  }
  // A token of the public Forge is 64 hexadecimal digits, and is written without its scheme.
  const std::string token = forge["authorization_token"].string_or(sources.forge_authorization);
  const bool bare = token.size() == 64 && token.find_first_not_of("0123456789abcdef") == std::string::npos;
  sources.forge_authorization = bare ? "Bearer " + token : token;
  sources.forge_proxy = forge["proxy"].string_or(top["proxy"].string_or());
}

std::string find_r10k_config() {
  for (const char* path : {"r10k.yaml", "/etc/puppetlabs/r10k/r10k.yaml", "/etc/r10k.yaml"}) {
    if (is_file(path)) return path;
  }
  return "";
}

}  // namespace

bool R10kConfig::purges(std::string_view level) const { return contains(purge_levels, level); }

R10kConfig read_r10k_config(const std::optional<std::string>& given, Sources& sources) {
  R10kConfig config{.path = given ? *given : find_r10k_config()};
  if (config.path.empty()) return config;
  KeyLocations locations;
  const uint32_t file = add_source(config.path, read_text_file(config.path), Quoting::Secret);
  const Value data = parse_yaml_source(file, {.locations = &locations});
  const ConfigValue top(data, "this file", {"r10k-config-invalid"}, {file, 0}, std::move(locations));
  if (!data.is_hash()) throw top.must_be("a map of settings");
  expect_only(top, "sources cachedir pool_size postrun proxy git forge deploy purgedirs");

  if (const std::string cache = top["cachedir"].string_or(); !cache.empty()) sources.cache = expand_path(cache);
  if (const Value size = top["pool_size"].value(); !size.is_undef()) {
    if (!size.is_integer() || size.as_integer() < 1) throw top["pool_size"].must_be("a whole number above 0");
    sources.jobs = static_cast<size_t>(size.as_integer());
  }
  if (top["postrun"].value().is_string()) throw top["postrun"].must_be("a list: the program, then its arguments");
  config.postrun = optional_strings(top["postrun"]);
  read_git_section(top, sources);
  read_forge_section(top, sources);
  read_deploy_section(top["deploy"], config);
  if (top["sources"].value().is_undef()) return config;
  for (const auto& [name, source] : top["sources"].entries()) {
    config.repositories.push_back(read_control_repository(name, source));
  }
  return config;
}

}  // namespace bunraku
