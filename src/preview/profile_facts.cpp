#include "preview/profile_facts.h"

#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kVersionFacts[] = {"aio_agent_version", "clientversion", "facterversion", "implementation",
                                              "puppetversion"};

void set_versions(Facts& facts, const PuppetRelease& release) {
  const auto replace = [&](std::string_view name, const std::string& version) {
    if (facts.find(name) != nullptr && !version.empty()) facts.set(name, Value::string(version));
  };
  facts.set("clientversion", Value::string(release.version));
  replace("puppetversion", release.version);
  replace("facterversion", release.facter_version);
  replace("aio_agent_version", release.aio_version.empty() ? release.version : release.aio_version);
  if (release.is_openvox()) facts.set("implementation", Value::string("openvox"));
}

/// In the order of `before`, since a template may list the facts.
std::vector<std::string> names_in_either(Facts& before, Facts& after) {
  std::vector<std::string> names = before.names();
  for (std::string& name : after.names()) {
    if (before.find(name) == nullptr) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

Settings with_profile(Settings settings, std::string_view compat) {
  settings.set("compat", compat);
  return settings;
}

bool is_version_fact(std::string_view name) { return contains(kVersionFacts, name); }

Facts facts_under_profile(const Hash& saved, const Settings& settings) {
  Facts sent;
  for (const auto& [name, value] : saved) sent.set(name.as_string(), value);
  const int major = PuppetRelease{.version = saved.get("clientversion").string_or()}.major();
  if (major != settings.compat()) set_versions(sent, settings.release());
  // An agent of 8 or later that sends legacy facts was told to, and goes on doing so.
  if (major < 8 && !settings.boolean("include_legacy_facts")) sent.drop_legacy();
  return sent;
}

std::vector<std::string> altered_facts(const Hash& saved, const Settings& before, const Settings& after) {
  Facts old_facts = facts_under_profile(saved, before);
  Facts new_facts = facts_under_profile(saved, after);
  std::vector<std::string> names = names_in_either(old_facts, new_facts);
  std::erase_if(names, [&](const std::string& name) {
    const Value* old_value = old_facts.find(name);
    const Value* new_value = new_facts.find(name);
    return old_value != nullptr && new_value != nullptr && *old_value == *new_value;
  });
  return names;
}

Facts partly_upgraded_facts(const Hash& saved, const Settings& before, const Settings& after,
                            const std::vector<std::string>& kept) {
  Facts old_facts = facts_under_profile(saved, before);
  Facts new_facts = facts_under_profile(saved, after);
  Facts mixed;
  for (const std::string& name : names_in_either(old_facts, new_facts)) {
    if (const Value* value = (contains(kept, name) ? old_facts : new_facts).find(name)) mixed.set(name, *value);
  }
  return mixed;
}

}  // namespace bunraku::preview
