#include "cli/command.h"
#include "environment/environment.h"
#include "facts/gatherer.h"
#include "facts/listing.h"
#include "ruby/agent/facts.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kFacterFlags[] = {
    {"json", "", "Print JSON", 'j'},
    {"yaml", "", "Print YAML", 'y'},
    {"show-legacy", "", "List the legacy facts too"},
    {"puppet", "", "Add the facts of Puppet's modules", 'p'},
    {"custom-dir", "DIRECTORY", "Load custom facts from here; may be repeated"},
    {"external-dir", "DIRECTORY", "Read external facts from here, not from facts.d; may be repeated"},
    {"config", "FILE", "Read this in place of facter.conf", 'c'},
    {"no-custom-facts", "", "Load no custom facts"},
    {"no-ruby", "", "The same"},
    {"no-external-facts", "", "Read no external facts"},
    {"no-block", "", "Ignore the blocklist"},
    {"strict", "", "Exit with 1 if a fact that is asked for has no value"},
    {"log-level", "LEVEL", "none, trace, debug, info, warn, error or fatal", 'l'},
    {"no-color", "", "Print messages without colour"},
    {"color", "", "Print messages in colour"},
    {"no-cache", "", "No effect: facts are never cached"},
    {"sequential", "", "No effect: facts are resolved in turn"},
    {"trace", "", "No effect"},
    {"version", "", "Print the version of Facter that this stands in for", 'v'},
};

void configure_facter_logging(const Invocation& invocation) {
  using log::Level;
  constexpr std::pair<std::string_view, Level> kLevels[] = {
      {"trace", Level::Debug}, {"debug", Level::Debug}, {"info", Level::Info}, {"warn", Level::Warning},
      {"error", Level::Err},   {"fatal", Level::Crit},  {"none", Level::Crit}};
  log::Options& options = log::options();
  options.color = (options.color || invocation.has("color")) && !invocation.has("no-color");
  const std::optional<std::string> wanted = invocation.value("log-level");
  if (!wanted) return;
  const auto* level = find_where(kLevels, [&](const auto& known) { return known.first == *wanted; });
  if (level == nullptr) throw invocation.usage_error(fmt::format("there is no log level '{}'", *wanted));
  options.threshold = level->second;
}

FactSources facter_sources(const Invocation& invocation, const Environment& environment, CustomFacts* custom) {
  FactSources sources = invocation.has("puppet") ? facts::puppet_fact_sources(environment, custom) : FactSources();
  sources.settings = &environment.settings();
  sources.custom = invocation.has("no-custom-facts") || invocation.has("no-ruby") ? nullptr : custom;
  for (const std::string& directory : invocation.values("custom-dir")) sources.custom_directories.push_back(directory);
  for (const std::string& directory : invocation.values("external-dir"))
    sources.external_directories.push_back(directory);
  sources.default_external_directories = !invocation.has("external-dir");
  sources.external = !invocation.has("no-external-facts");
  sources.blocklist = !invocation.has("no-block");
  sources.config_file = invocation.value("config").value_or("");
  return sources;
}

std::string facter_output(const Invocation& invocation, const Value& answers) {
  if (invocation.has("json")) return to_pretty_json(answers);
  if (invocation.has("yaml")) return std::string(without_prefix(to_yaml(answers), "---\n"));
  const bool single = !invocation.words.empty() && answers.as_hash().size() == 1;
  return single ? facts::facter_value_text(answers.as_hash().entry(0).value) : facts::facter_listing_text(answers);
}

/// Facter does not read puppet.conf, but only that can say whether to ask a cloud's metadata service.
void take_cloud_settings(Settings& settings) {
  try {
    Settings configured = settings;
    configured.load_config_file();
    configured.use_section("agent");
    for (const std::string_view name : {"cloud_facts", "cloud_metadata_url", "cloud_user_data"}) {
      if (configured.given(name)) settings.set(name, configured.string(name));
    }
  } catch (const Error& error) {
    log::debug(error.summary());
  }
}

int run_facter(Invocation& invocation) {
  configure_facter_logging(invocation);
  invocation.allow_one_of({"json", "yaml"});
  if (invocation.has("version")) {
    print_line(invocation.settings.release().facter_version);
    return 0;
  }
  Settings& settings = invocation.settings;
  take_cloud_settings(settings);
  if (invocation.has("puppet")) {
    settings.load_config_file();
  } else {
    for (const std::string_view name : {"environmentpath", "basemodulepath", "vendormoduledir"}) settings.set(name, "");
  }
  const Environment environment(settings);
  const std::unique_ptr<CustomFacts> custom = ruby::make_custom_facts(environment);
  Facts facts = Facts::live(facter_sources(invocation, environment, custom.get()));
  if (invocation.has("puppet")) facts.add_puppet_facts(environment.settings());
  facts.show_legacy(invocation.has("show-legacy"));

  const Value answers = facts::answer_queries(facts, invocation.words);
  print_line(facter_output(invocation, answers));
  int status = 0;
  for (const auto& [query, answer] : answers.as_hash()) {
    if (!invocation.has("strict") || !answer.is_undef()) continue;
    log::error(fmt::format("the fact '{}' has no value", query.as_string()));
    status = 1;
  }
  return finish(status);
}

}  // namespace

constexpr Command kFacterCommand{
    .name = "facter",
    .summary = "Print this machine's facts, as Facter does",
    .usage = "facter [FLAG...] [FACT...]",
    .example = "facter os.release.major\nfacter --json networking memory",
    .flags = kFacterFlags,
    .run = run_facter,
    .uses_settings = false,
};

}  // namespace bunraku::cli
