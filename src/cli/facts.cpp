#include "ruby/agent/facts.h"
#include "cli/command.h"
#include "client/facts_document.h"
#include "facts/gatherer.h"
#include "facts/listing.h"
#include "facts/query.h"
#include "pipeline/node_context.h"
#include "store/facts_directory.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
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
  facts.add_puppet_facts(environment.settings());
  if (environment.settings().release().is_openvox()) facts.add_client_facts(environment.settings());
  facts.show_legacy(invocation.has("show-legacy"));
  const Value answers = facts::sanitize_fact(facts::answer_queries(facts, invocation.words));
  return invocation.has("value-only") ? answers.as_hash().entry(0).value : answers;
}

/// The facts that a compile here would see, in the form that Puppet saves and sends.
Value found_facts(const Invocation& invocation, const Environment& environment, CustomFacts* custom) {
  if (invocation.words.size() > 1) throw invocation.usage_error("'facts find' takes at most a node's name");
  const Value found = Value::hash(
      {{"name", Value::string(invocation.words.empty() ? invocation.settings.string("certname") : invocation.words[0])},
       {"values", Facts::live(environment, custom).all()},
       {"timestamp", Value::string(format_utc(time(nullptr), "%FT%T+00:00"))}});
  return invocation.value("render-as") == "yaml" ? yaml_tagged("!ruby/object:Puppet::Node::Facts", found) : found;
}

std::vector<std::string> files_to_import(const Invocation& invocation) {
  if (invocation.words.empty()) throw invocation.usage_error("name a directory of facts files");
  std::vector<std::string> paths;
  for (const std::string& word : invocation.words) {
    const std::vector<std::string> found = is_file(word) ? std::vector{word} : facts_files_in(word);
    if (found.empty()) throw Error("facts-directory-empty", "{} has no .json, .yaml or .yml files", word);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

int upload_facts(const Invocation& invocation) {
  if (!invocation.words.empty())
    throw invocation.usage_error("'facts upload' sends this machine's facts, and takes no name");
  // As in Puppet, it goes by the agent's settings.
  Settings settings = invocation.settings;
  settings.use_section("agent");
  NodeContext context(settings);
  if (remote::has_server(settings)) {
    remote::upload_facts(settings, context.node_name(), context.facts());
  } else {
    store_facts(
        *open_store(settings, StoreAccess::Write),
        {.node = context.node_name(), .environment = context.environment().name(), .facts = context.facts().all()});
    log::notice(fmt::format("Stored the facts of {}", context.node_name()));
  }
  if (invocation.has("json")) print_line(to_json(Value::strings({context.node_name()})));
  return 0;
}

int import_facts(const Invocation& invocation) {
  const std::vector<std::string> paths = files_to_import(invocation);
  const auto [stored, failures] = import_facts_files(invocation.settings, paths);
  if (!stored.empty()) log::notice("Stored the facts of " + counted(stored.size(), "node"));
  if (invocation.has("json")) print_line(to_json(Value::strings(stored)));
  return failures == 0 ? 0 : 1;
}

int run_facts(Invocation& invocation) {
  const std::string first = invocation.words.empty() ? "" : invocation.words[0];
  if (first == "save") throw invocation.usage_error("'facts save' is not supported; 'facts upload' stores them");
  if (first == "upload" || first == "import") {
    return (invocation.take_action({first}) == "upload" ? upload_facts : import_facts)(invocation);
  }
  const std::string action = first == "show" || first == "find" ? invocation.take_action({first}) : "show";
  // As in Puppet, `show` goes by the agent's settings, and `find` by the user's.
  if (action == "show") invocation.settings.use_section("agent");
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
