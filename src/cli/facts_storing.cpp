#include "cli/facts_storing.h"

#include "agent/certificate_refresh.h"
#include "agent/credentials.h"
#include "agent/facts_document.h"
#include "agent/server_link.h"
#include "pipeline/node_context.h"
#include "pki/authority.h"
#include "store/facts_directory.h"
#include "support/files.h"
#include "support/log.h"
#include "support/plural.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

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

/// An agent's facts belong in its server's store, and not in one of its own.
bool uploads_to_server(const Settings& settings) {
  if (settings.given("store") && !settings.given_by_flag("server")) return false;
  return settings.given("server") || settings.given("server_list") || settings.boolean("use_srv_records") ||
         (remote::is_enrolled(settings) && !pki::Authority::exists(settings));
}

void send_facts_to_server(const Settings& settings, NodeContext& context) {
  remote::ServerLink link(settings, remote::current_tls(settings));
  const std::string document = remote::facts_document(settings, context.node_name(), context.facts());
  log::notice(
      fmt::format("Uploading facts for '{}' to '{}'", context.node_name(), link.address(remote::Service::Catalogs)));
  link.fetch({.method = "PUT",
              .path = "/puppet/v3/facts/" + context.node_name(),
              .query = {{"environment", settings.string("environment")}},
              .content_type = "application/json",
              .body = document});
}

}  // namespace

int upload_facts(const Invocation& invocation) {
  if (!invocation.words.empty())
    throw invocation.usage_error("'facts upload' sends this machine's facts, and takes no name");
  // As in Puppet, it goes by the agent's settings.
  Settings settings = invocation.settings;
  settings.use_section("agent");
  NodeContext context(settings);
  if (uploads_to_server(settings)) {
    send_facts_to_server(settings, context);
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

}  // namespace bunraku::cli
