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

}  // namespace

bool is_version_fact(std::string_view name) { return contains(kVersionFacts, name); }

Facts facts_under_profile(const Hash& saved, const Settings& settings, const std::vector<std::string>& kept) {
  Facts sent;
  for (const auto& [name, value] : saved) sent.set(name.as_string(), value);
  const int major = PuppetRelease{.version = saved.get("clientversion").string_or()}.major();
  if (major != settings.compat()) set_versions(sent, settings.release());
  // An agent of 8 or later that sends legacy facts was told to, and goes on doing so.
  if (major < 8 && !settings.boolean("include_legacy_facts")) sent.drop_legacy();
  if (kept.empty()) return sent;
  // In the saved order, since a template may list the facts.
  Facts mixed;
  for (const auto& [name, value] : saved) {
    if (const Value* given = contains(kept, name.as_string()) ? &value : sent.find(name.as_string()))
      mixed.set(name.as_string(), *given);
  }
  for (const std::string& name : sent.names()) {
    if (saved.find(name) == nullptr && !contains(kept, name)) mixed.set(name, *sent.find(name));
  }
  return mixed;
}

}  // namespace bunraku::preview
