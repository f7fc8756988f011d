#include "server/front/agent_runs.h"

#include <unistd.h>

#include <algorithm>

#include "support/clock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

constexpr std::string_view kSavedRunsHeading = "bunraku runs 1";
/// For so long past its time limit, a run is refused another version.
constexpr double kExpiredRunMemory = 24 * 3600;

bool asks_for_file(const Request& request) {
  return request.route == "file_metadata" || request.route == "file_metadatas" || request.route == "file_content";
}

std::string_view mount_of(const Request& request) {
  return std::string_view(request.key).substr(0, request.key.find('/'));
}

bool asks_for_plugins(const Request& request) {
  const std::string_view mount = mount_of(request);
  return asks_for_file(request) && (mount == "plugins" || mount == "pluginfacts" || mount == "locales");
}

void warn_of_hidden_records(const CodeVersion& version) {
  for (const TreeVersion& tree : version.trees) {
    if (tree.stamp != kHiddenStamp || deploy_stamp(tree.root).empty()) continue;
    log::warning_once(tree.root, fmt::format("the workers' account cannot read the deploy records in {}, so a run "
                                             "beside a deploy can mix versions; let it enter .git or .bunraku there",
                                             tree.root));
  }
}

}  // namespace

bool lists_plugin_mount(const Request& request) {
  return request.route == "file_metadatas" && asks_for_plugins(request) && mount_of(request) != "locales" &&
         request.key.find_first_not_of('/', mount_of(request).size()) == std::string::npos;
}

AgentRuns::AgentRuns(std::string saved, double time_limit) : saved_(std::move(saved)), time_limit_(time_limit) {
  try {
    restore();
  } catch (const Error& error) {
    log::warning("Could not take over the runs that were under way: " + error.message());
  }
}

bool AgentRuns::is_running(const std::string& client, const std::string& environment) const {
  const auto found = clients_.find(client);
  if (found == clients_.end()) return false;
  const auto is_there = [&](const std::optional<Run>& run) {
    return run && run->environment == environment && !run->version.empty();
  };
  return is_there(found->second.syncing) || is_there(found->second.applying);
}

AgentRuns::Run* AgentRuns::find_run(Client& client, const Request& request) {
  const auto fits = [&](const std::optional<Run>& run) { return run && run->environment == request.environment; };
  if (asks_for_plugins(request) && fits(client.syncing)) return &*client.syncing;
  return fits(client.applying) ? &*client.applying : nullptr;
}

/// The run that a request for a catalog or a file goes on with or begins, if any.
AgentRuns::Run* AgentRuns::join_run(Client& client, const Request& request, const Fields& query) {
  Run fresh{request.environment, query.get("transaction_uuid"), request.arrived};
  std::optional<Run>& syncing = client.syncing;
  if (request.route == "catalog") {
    // Until the worker answers: most often the version is the same, and need not be leased again.
    if (client.applying) fresh.leases = client.applying->leases;
    client.applying = syncing && syncing->environment == request.environment ? *syncing : fresh;
    return &*client.applying;
  }
  // Before it syncs, Puppet's agent asks whether the environment exists. After an error it would skip the sync.
  if (lists_plugin_mount(request) && query.get("recurse", "false") == "false") {
    // Half a sync is what a run that died has left.
    if (syncing && syncing->listed_mounts.size() < 2) syncing.reset();
    return nullptr;
  }
  // A file resource whose source is the mount has another max_files.
  if (lists_plugin_mount(request) && query.get("max_files", "-1") == "-1") {
    const bool continues = syncing && syncing->environment == fresh.environment &&
                           syncing->transaction == fresh.transaction &&
                           std::ranges::count(syncing->listed_mounts, mount_of(request)) == 0;
    if (!continues) syncing = fresh;
    syncing->listed_mounts.emplace_back(mount_of(request));
    return &*syncing;
  }
  Run* run = find_run(client, request);
  if (fresh.transaction.empty() || (run != nullptr && run->transaction == fresh.transaction)) return run;
  // Our agent is applying its cached catalog.
  return &client.applying.emplace(fresh);
}

std::optional<Reply> AgentRuns::admit(Request& request, const Fields& query) {
  if (request.client.empty() || (request.route != "catalog" && !asks_for_file(request))) return std::nullopt;
  Client& client = clients_[request.client];
  // After a failed listing, Puppet's agent logs it and asks about the directory alone. If that succeeded the resource
  // would too, and what depends on it would go ahead; after a failed plugin sync, so would the run.
  std::optional<FailedListing> failed = std::exchange(client.failed_listing, std::nullopt);
  if (failed && request.route == "file_metadata" && request.key == failed->key) return std::move(failed->reply);

  const Run* run = join_run(client, request, query);
  if (run == nullptr || run->version.empty()) return std::nullopt;
  request.version = run->version;
  if (request.arrived - run->began <= time_limit_ || CodeVersion::parse(run->version).current()) return std::nullopt;
  if (request.route == "catalog") client.syncing.reset();
  const std::string message = fmt::format(
      "new code has been deployed in the environment {}, and this run is too old to go on with the version that it "
      "began with (server_run_timeout, {:g} s); run again",
      request.environment, time_limit_);
  log::error(fmt::format("{} {} from {}: {}", request.method, request.path, request.client, message));
  return error_reply(request.path, 500, message);
}

bool AgentRuns::conclude(const Request& request, const Reply& reply) {
  const auto found = clients_.find(request.client);
  // After a 503 the agent asks again.
  if (found == clients_.end() || reply.status == 503) return true;
  Client& client = found->second;
  if (request.route == "report") clients_.erase(found);
  if (request.route != "catalog" && !asks_for_file(request)) return true;
  if (request.route == "file_metadatas" && reply.status == 500 && Fields(request).get("transaction_uuid").empty()) {
    client.failed_listing = {request.key, reply};
  }
  if (request.route == "catalog" && client.syncing && client.syncing->began <= request.arrived) client.syncing.reset();
  // The classifier has moved the node to another environment.
  if (request.forwarded && client.applying) client.applying = Run{request.environment, "", request.arrived};

  Run* run = find_run(client, request);
  if (run == nullptr || !run->version.empty() || reply.version.empty() || run->began > request.arrived) return true;
  run->leases = lease(reply.version);
  if (run->leases) run->version = reply.version;
  return run->leases != nullptr;
}

/// Null if a deploy has already removed that version.
AgentRuns::Leases AgentRuns::lease(const std::string& version) {
  if (Leases shared = leases_[version].lock()) return shared;
  const CodeVersion parsed = CodeVersion::parse(version);
  warn_of_hidden_records(parsed);
  auto taken = std::make_shared<const std::vector<VersionLease>>(lease_version(parsed));
  if (std::ranges::any_of(*taken, &VersionLease::came_too_late)) return nullptr;
  leases_[version] = taken;
  return taken;
}

void AgentRuns::expire() {
  const double now = monotonic_seconds();
  if (now < next_expiry_) return;
  next_expiry_ = now + std::min(time_limit_, 60.0);
  for (auto& [name, client] : clients_) {
    for (std::optional<Run>* slot : {&client.syncing, &client.applying}) {
      std::optional<Run>& run = *slot;
      if (run && now - run->began > time_limit_) run->leases.reset();
      if (run && now - run->began > time_limit_ + kExpiredRunMemory) run.reset();
    }
  }
  std::erase_if(clients_, [](const auto& entry) {
    return !entry.second.syncing && !entry.second.applying && !entry.second.failed_listing;
  });
  std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
}

void AgentRuns::save() const {
  std::vector<std::string> lines{std::string(kSavedRunsHeading)};
  const auto add = [&](const std::string& client, const char* step, const std::optional<Run>& run) {
    if (!run || run->version.empty()) return;
    lines.push_back(encode_fields({{"client", client},
                                   {"step", step},
                                   {"environment", run->environment},
                                   {"transaction", run->transaction},
                                   {"began", fmt::format("{:.0f}", run->began * 1000)},
                                   {"version", run->version},
                                   {"listed", join(run->listed_mounts, " ")}}));
  };
  for (const auto& [name, client] : clients_) {
    add(name, "syncing", client.syncing);
    add(name, "applying", client.applying);
  }
  try {
    if (lines.size() == 1) return;
    make_parent_directories(saved_);
    write_file_atomically(saved_, join(lines, "\n"), 0600);
  } catch (const Error& error) {
    log::warning("Could not save the runs that are under way: " + error.message());
  }
}

void AgentRuns::restore() {
  if (!is_file(saved_)) return;
  const std::string text = read_file(saved_);
  // After a crash, it would bring back runs that have ended.
  unlink(saved_.c_str());
  const std::vector<std::string_view> lines = split(text, "\n");
  if (lines.empty() || lines[0] != kSavedRunsHeading) throw Error("runs-too-new", "{} has another format", saved_);
  for (size_t i = 1; i < lines.size(); ++i) {
    const Fields fields(decode_fields(lines[i]));
    const double began = static_cast<double>(std::strtoll(fields.get("began").c_str(), nullptr, 10)) / 1000;
    // The monotonic clock starts again with the machine.
    Run run{fields.get("environment"), fields.get("transaction"), std::min(began, monotonic_seconds()),
            fields.get("version")};
    run.leases = lease(run.version);
    const std::string listed = fields.get("listed");
    for (const std::string_view mount : split(listed, " ")) run.listed_mounts.emplace_back(mount);
    Client& client = clients_[fields.get("client")];
    (fields.get("step") == "syncing" ? client.syncing : client.applying) = std::move(run);
  }
}

}  // namespace bunraku::server
