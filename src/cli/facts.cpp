#include "ruby/agent/facts.h"
#include "cli/command.h"
#include "cli/facts_storing.h"
#include "cli/rendering.h"
#include "environment/environment.h"
#include "facts/gatherer.h"
#include "facts/listing.h"
#include "facts/query.h"
#include "support/clock.h"
#include "value/json.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kFactsFlags[] = {
    {"show-legacy", "", "List the legacy facts too"},
    {"value-only", "", "With one fact, print only its value"},
    {"render-as", "FORMAT", "console, json or yaml"},
    {"json", "", "The same as --render-as json; upload and import print the nodes that they stored"},
    {"custom-dir", "DIRECTORY", "Load custom facts from here too"},
    {"external-dir", "DIRECTORY", "Read external facts from here too"},
    {"config-file", "FILE", "Read this in place of facter.conf"},
    {"no-block", "", "Ignore the blocklist"},
    {"no-cache", "", "No effect: facts are never cached"},
};

Value shown_facts(const Invocation& invocation, const Environment& environment, CustomFacts* custom) {
  if (invocation.has("value-only") && invocation.words.size() != 1) {
    throw invocation.usage_error("--value-only needs exactly one fact");
  }
  FactSources sources = facts::puppet_fact_sources(environment, custom);
  for (const std::string& directory : invocation.values("custom-dir")) sources.custom_directories.push_back(directory);
  for (const std::string& directory : invocation.values("external-dir"))
    sources.external_directories.push_back(directory);
  sources.config_file = invocation.value("config-file").value_or("");
  sources.blocklist = !invocation.has("no-block");
  Facts facts = Facts::live(std::move(sources));
  facts.add_puppet_facts(invocation.settings);
  facts.show_legacy(invocation.has("show-legacy"));
  const Value answers = facts::sanitize_fact(facts::answer_queries(facts, invocation.words));
  return invocation.has("value-only") ? answers.as_hash().entry(0).value : answers;
}

/// The facts that a compile here would see, in the form that Puppet saves and sends.
Value found_facts(const Invocation& invocation, const Environment& environment, CustomFacts* custom) {
  if (invocation.words.size() > 1) throw invocation.usage_error("'facts find' takes at most a node's name");
  Hash document;
  document.set("name",
               Value::string(invocation.words.empty() ? invocation.settings.string("certname") : invocation.words[0]));
  document.set("values", Facts::live(environment, custom).all());
  document.set("timestamp", Value::string(format_utc(time(nullptr), "%FT%T+00:00")));
  const Value found = Value::hash(std::move(document));
  return invocation.value("render-as") == "yaml" ? yaml_tagged("!ruby/object:Puppet::Node::Facts", found) : found;
}

int run_facts(Invocation& invocation) {
  const std::string first = invocation.words.empty() ? "" : invocation.words[0];
  if (first == "save") throw invocation.usage_error("'facts save' is not supported; 'facts upload' stores them");
  if (first == "upload" || first == "import") {
    return (invocation.take_action({first}) == "upload" ? upload_facts : import_facts)(invocation);
  }
  const std::string action = first == "show" || first == "find" ? invocation.take_action({first}) : "show";
  const Environment environment(invocation.settings);
  const std::unique_ptr<CustomFacts> custom = ruby::make_custom_facts(environment);
  const Value result = (action == "show" ? shown_facts : found_facts)(invocation, environment, custom.get());

  const std::string format = invocation.value("render-as").value_or(invocation.has("json") ? "json" : "console");
  if (format != "console") {
    print_line(render_data(result, format));
  } else {
    print_line(result.is_string() ? std::string(result.as_string()) : to_pretty_json(result));
  }
  return finish(0);
}

}  // namespace

constexpr Command kFactsCommand{
    .name = "facts",
    .summary = "Print this machine's facts, with those of its modules, or put facts in the store",
    .usage = "facts [show] [FACT...]\nfacts find [NODE]\nfacts upload\nfacts import DIRECTORY|FILE...",
    .example = "facts os.family\nfacts find >web1.json\nfacts import /var/cache/puppet/yaml/facts",
    .flags = kFactsFlags,
    .run = run_facts,
};

}  // namespace bunraku::cli
