#include "cli/facts_storing.h"

#include "agent/certificate_refresh.h"
#include "agent/credentials.h"
#include "agent/facts_document.h"
#include "agent/server_link.h"
#include "pipeline/run_record.h"
#include "pki/authority.h"
#include "store/facts_directory.h"
#include "support/files.h"
#include "support/log.h"
#include "support/plural.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

/// Each wait for the disk serves this many nodes.
constexpr size_t kFactsFilesAtOnce = 100;

/// Reads files and stores them, a batch at a time. A file that is at fault is logged, and does not stop the others.
class FactsImport {
 public:
  explicit FactsImport(const Settings& settings)
      : settings_(settings), store_(open_store(settings, StoreAccess::Write)) {
    // Facts say nothing of a node's environment, so it keeps the one that it has.
    if (settings.given_by_flag("environment")) return;
    for (const NodeStatus& node : store_->nodes(true)) environments_.emplace(node.name, node.environment);
  }

  void add(const std::string& path) {
    try {
      NodeFacts facts = read_node_facts(path);
      check_node_name(facts.node);
      facts.time = facts_file_time(path);
      const auto [earlier, added] = paths_.emplace(facts.node, path);
      if (!added) throw Error("facts-repeated", "{} already gave the facts of {}", earlier->second, facts.node);
      facts.environment = environments_[facts.node];
      if (facts.environment.empty()) facts.environment = settings_.string("environment");
      waiting_.push_back(std::move(facts));
    } catch (Error& error) {
      log::error(error.at(location_at_line(path, 1)).render());
    }
    if (waiting_.size() == kFactsFilesAtOnce) flush();
  }

  /// The nodes that have been stored so far.
  const std::vector<std::string>& flush() {
    std::vector<bool> taken;
    store_->batch([&] {
      taken.clear();
      for (const NodeFacts& facts : waiting_) taken.push_back(store_->put_facts(facts, Sender::Import));
    });
    for (size_t i = 0; i < waiting_.size(); ++i) {
      const std::string& node = waiting_[i].node;
      if (taken[i]) {
        stored_.push_back(node);
      } else {
        log::notice(fmt::format("Skipped {}: the store has newer facts of {}", paths_[node], node));
        ++outdated_;
      }
    }
    waiting_.clear();
    return stored_;
  }

  size_t outdated() const { return outdated_; }

 private:
  const Settings& settings_;
  std::unique_ptr<Store> store_;
  StringMap<std::string> environments_;
  StringMap<std::string> paths_;
  std::vector<NodeFacts> waiting_;
  std::vector<std::string> stored_;
  size_t outdated_ = 0;
};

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
  NodeContext context(settings, {.code = "", .classify = false});
  if (uploads_to_server(settings)) {
    send_facts_to_server(settings, context);
  } else {
    keep_node(*open_store(settings, StoreAccess::Write), context);
    log::notice(fmt::format("Stored the facts of {}", context.node_name()));
  }
  if (invocation.has("json")) print_line(to_json(Value::strings({context.node_name()})));
  return 0;
}

int import_facts(const Invocation& invocation) {
  const std::vector<std::string> paths = files_to_import(invocation);
  FactsImport import(invocation.settings);
  for (size_t i = 0; i < paths.size(); ++i) {
    log::show_progress(fmt::format("Importing facts: {} of {}", i + 1, paths.size()));
    import.add(paths[i]);
  }
  const std::vector<std::string>& stored = import.flush();
  log::show_progress("");
  if (!stored.empty()) log::notice("Stored the facts of " + counted(stored.size(), "node"));
  if (invocation.has("json")) print_line(to_json(Value::strings(stored)));
  return stored.size() + import.outdated() == paths.size() ? 0 : 1;
}

}  // namespace bunraku::cli
