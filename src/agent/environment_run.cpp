#include "agent/environment_run.h"

#include <unistd.h>

#include "agent/agent_state.h"
#include "agent/plugin_sync.h"
#include "catalog/wire.h"
#include "client/credentials.h"
#include "client/facts_document.h"
#include "engine/signals.h"
#include "environment/setting_values.h"
#include "pipeline/records.h"
#include "ruby/agent/facts.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::remote {
namespace {

double seconds_since(timespec start) {
  const timespec end = now();
  return static_cast<double>(end.tv_sec - start.tv_sec) + (static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e9);
}

/// Adds the time until its end to a report, as one stage of the run.
class StageTimer : NonCopyable {
 public:
  StageTimer(engine::Report& report, const char* stage) : seconds_(report.times[stage]) {}
  ~StageTimer() { seconds_ += stopwatch_.seconds(); }

 private:
  double& seconds_;
  Stopwatch stopwatch_;
};

}  // namespace

EnvironmentRun::FetchedCatalog::FetchedCatalog(std::string document, std::string_view origin)
    : json(std::move(document)),
      data(parse_json_or_pson(json, origin)),
      environment(data.get("environment").string_or()) {}

EnvironmentRun::EnvironmentRun(Settings settings, RunProgress& progress)
    : settings_(std::move(settings)),
      progress_(progress),
      link_(settings_, enrolled_tls(settings_)),
      report_{.host = settings_.string("node_name_value"),
              .environment = progress.environment.empty() ? settings_.string("environment") : progress.environment,
              .puppet_version = std::string(settings_.puppet_version()),
              .transaction_uuid = progress.transaction_uuid,
              .time = progress.start,
              .noop = settings_.boolean("noop"),
              .logs = progress.logs,
              .initial_environment = settings_.string("environment"),
              .job_id = progress.job_id} {}

std::string EnvironmentRun::configured_environment() const {
  return settings_.given("environment") ? settings_.string("environment") : report_.environment;
}

/// A good guess spares syncing the plugins twice. The catalog has the last word.
std::string EnvironmentRun::first_environment() {
  if (!progress_.environment.empty() || settings_.given_by_flag("environment") ||
      settings_.boolean("strict_environment_mode")) {
    return report_.environment;
  }
  if (settings_.boolean("use_last_environment")) {
    if (const auto last = last_server_environment(settings_)) return last->empty() ? report_.environment : *last;
  }
  const bool can_ask = !settings_.boolean("use_cached_catalog") && settings_.string("node_name_fact").empty();
  return can_ask ? ask_for_environment() : report_.environment;
}

std::string EnvironmentRun::ask_for_environment() {
  const StageTimer timer(report_, "node_retrieval");
  try {
    const std::string answer = link_.fetch({.path = "/puppet/v3/node/" + report_.host,
                                            .query = {{"environment", report_.environment},
                                                      {"configured_environment", configured_environment()},
                                                      {"transaction_uuid", report_.transaction_uuid}}});
    std::string named = parse_json_or_pson(answer, "the server's answer").get("environment").string_or();
    if (named.empty() || named == report_.environment) return report_.environment;
    log::notice(fmt::format(
        "Local environment: '{0}' doesn't match server specified node environment '{1}', switching agent to '{1}'.",
        report_.environment, named));
    return named;
  } catch (const Error& error) {
    log::warning("Unable to fetch my node definition, but the agent run will continue:");
    log::warning(error.message());
    return report_.environment;
  }
}

/// The node has the plugins as they are at the first call.
NodeContext& EnvironmentRun::node() {
  if (local_) return *node_;
  local_.emplace(node_.emplace(settings_, NodeContext::remote(report_.environment)), &files_.value());
  report_.host = node_->node_name();
  return *node_;
}

std::string EnvironmentRun::node_name() {
  return settings_.string("node_name_fact").empty() ? report_.host : node().node_name();
}

/// `compat` is that of the environment's environment.conf on the server, or empty.
void EnvironmentRun::follow_profile(const std::string& compat) {
  if (compat.empty() || settings_.given_by_flag("compat")) return;
  parse_setting(*find_setting("compat"), compat);
  settings_.set("compat", compat);
  report_.puppet_version = settings_.puppet_version();
  log::info(fmt::format("Using profile {}, which the environment sets", compat));
}

void EnvironmentRun::fetch_plugins() {
  const StageTimer timer(report_, "plugin_sync");
  try {
    if (sync_plugins(settings_, files_.value())) return;
  } catch (Error& error) {
    error.prefix("Failed to retrieve plugins");
    if (!settings_.boolean("ignore_plugin_errors")) throw;
    log::error(error.message());
    return;
  }
  if (settings_.boolean("strict_environment_mode")) {
    throw Error(errors::kEnvironmentNotFound, "Environment '{}' not found on server, aborting run.",
                report_.environment);
  }
  log::notice(fmt::format("Environment '{}' not found on server, skipping initial pluginsync.", report_.environment));
}

EnvironmentRun::FetchedCatalog EnvironmentRun::request_catalog() {
  std::string facts;
  {
    const StageTimer timer(report_, "fact_generation");
    log::info("Loading facts");
    facts = facts_document(settings_, node().node_name(), node().facts());
  }
  const StageTimer timer(report_, "config_retrieval");
  if (settings_.compat() >= 8 && !settings_.boolean("skip_logging_catalog_request_destination")) {
    log::notice("Requesting catalog from " + link_.address(Service::Catalogs));
  }
  // Servers decode the facts twice.
  const std::string form = encode_fields({{"facts_format", "application/json"},
                                          {"facts", percent_encode(facts)},
                                          {"environment", report_.environment},
                                          {"configured_environment", configured_environment()},
                                          {"check_environment", "true"},
                                          {"transaction_uuid", report_.transaction_uuid},
                                          {"job_uuid", report_.job_id},
                                          {"static_catalog", "true"},
                                          {"checksum_type", join(settings_.list("supported_checksum_types"), ".")}});
  FetchedCatalog catalog(link_.fetch({.method = "POST",
                                      .path = "/puppet/v3/catalog/" + report_.host,
                                      .query = {{"environment", report_.environment}},
                                      .accept = "application/vnd.puppet.rich+json, application/json, text/pson",
                                      .content_type = "application/x-www-form-urlencoded",
                                      .body = form}),
                         "the server's catalog");
  if (!catalog.data.is_hash()) throw Error("catalog-malformed", "the server's answer is no catalog");
  return catalog;
}

std::optional<EnvironmentRun::FetchedCatalog> EnvironmentRun::from_server() {
  try {
    if (settings_.given("server_list")) report_.server_used = link_.address(Service::Catalogs);
    fetch_plugins();
    follow_profile(files_.value().compat());
    return request_catalog();
  } catch (const Error& error) {
    if (error.name() == errors::kEnvironmentNotFound) throw;
    log::error("Could not retrieve catalog from remote server: " + error.summary());
    return std::nullopt;
  }
}

std::optional<EnvironmentRun::FetchedCatalog> EnvironmentRun::from_cache() {
  const StageTimer timer(report_, "config_retrieval");
  try {
    std::optional<std::string> json = read_cached_catalog(settings_, node_name());
    if (!json) return std::nullopt;
    return FetchedCatalog(std::move(*json), "the cached catalog");
  } catch (const Error& error) {
    log::error("Could not retrieve catalog from cache: " + error.summary());
    return std::nullopt;
  }
}

std::optional<EnvironmentRun::FetchedCatalog> EnvironmentRun::fall_back_on_cache() {
  if (!settings_.boolean("usecacheonfailure")) {
    log::warning("Not using cache on failed catalog");
    return std::nullopt;
  }
  std::optional<FetchedCatalog> catalog = from_cache();
  if (catalog && catalog->environment != report_.environment) {
    log::error(fmt::format("Not using cached catalog because its environment '{}' does not match '{}'",
                           catalog->environment, report_.environment));
    return std::nullopt;
  }
  if (catalog) report_.cached_catalog_status = "on_failure";
  return catalog;
}

std::optional<EnvironmentRun::FetchedCatalog> EnvironmentRun::obtain_catalog() {
  if (settings_.boolean("use_cached_catalog")) {
    std::optional<FetchedCatalog> cached = from_cache();
    if (cached) report_.cached_catalog_status = "explicitly_requested";
    return cached ? std::move(cached) : from_server();
  }
  std::optional<FetchedCatalog> fresh = from_server();
  return fresh ? std::move(fresh) : fall_back_on_cache();
}

bool EnvironmentRun::accepts_environment(const FetchedCatalog& catalog) {
  if (catalog.environment.empty() || catalog.environment == report_.environment) return true;
  if (settings_.boolean("strict_environment_mode")) {
    log::error(
        fmt::format("Not using catalog because its environment '{}' does not match agent specified environment "
                    "'{}' and strict_environment_mode is set",
                    catalog.environment, report_.environment));
    return false;
  }
  log::notice(report_.cached_catalog_status == "not_used"
                  ? fmt::format("Local environment: '{0}' doesn't match server specified environment '{1}', "
                                "restarting agent run with environment '{1}'",
                                report_.environment, catalog.environment)
                  : fmt::format("Local environment: '{0}' doesn't match the environment of the cached catalog '{1}', "
                                "switching agent to '{1}'.",
                                report_.environment, catalog.environment));
  progress_.environment = catalog.environment;
  switching_ = true;
  return false;
}

void EnvironmentRun::apply(const FetchedCatalog& catalog) {
  const bool fresh = report_.cached_catalog_status == "not_used";
  if (!fresh) log::info(fmt::format("Using cached catalog from environment '{}'", catalog.environment));
  follow_profile(catalog.data.get("compat").string_or());
  // As from the cache of a cloned image. OpenVox 9 logs this error, and then applies the catalog all the same.
  if (const std::string name = catalog.data.get("name").string_or(); settings_.compat() >= 9 && name != node_name()) {
    throw Error("catalog-misnamed", "Catalog name '{}' does not match this node's certname '{}'", name, node_name());
  }
  Loader& loader = node().loader();
  files_.value().use_catalog(catalog.data);
  {
    const StageTimer timer(report_, "convert_catalog");
    local_->load(catalog_from_data(catalog.data, "what was received", &loader),
                 settings_.boolean("write_catalog_summary"));
  }
  // Only a catalog that proved valid is kept, and none that was merely being tried out.
  if (fresh && !report_.noop) write_cached_catalog(settings_, report_.host, catalog.json);
  local_->converge(report_);
}

void EnvironmentRun::resubmit_facts() {
  const StageTimer timer(report_, "resubmit_facts");
  try {
    const std::unique_ptr<CustomFacts> custom = ruby::make_custom_facts(node().environment());
    Facts facts = Facts::live(node().environment(), custom.get());
    const std::string document = facts_document(settings_, report_.host, facts);
    log::info(fmt::format("Uploading facts for {} to {}", report_.host, link_.address(Service::Catalogs)));
    link_.put("facts", report_.host, report_.environment, document);
  } catch (const Error& error) {
    log::error("Failed to submit facts: " + error.summary());
  }
}

void EnvironmentRun::publish() {
  report_.times["total"] = seconds_since(report_.time);
  const Value data = write_last_run(settings_, report_).data;
  try {
    if (settings_.boolean("summarize")) {
      write_all(STDOUT_FILENO, engine::summary_table(report_.summary("agent")), "the summary");
    }
  } catch (const Error& error) {
    log::warning(error.message());
  }
  if (data.is_undef()) return;
  try {
    link_.put("report", report_.host, report_.environment, to_lossy_json(data));
  } catch (const Error& error) {
    log::error("Could not send report: " + error.summary());
  }
}

std::optional<int> EnvironmentRun::run() {
  engine::claim_stop_signals();
  std::optional<engine::GracefulStop> graceful_stop;
  {
    const engine::ReportLog copy_of_log(report_);
    try {
      report_.environment = first_environment();
      log::info(fmt::format("Using environment '{}'", report_.environment));
      files_.emplace(link_, report_.environment, report_.transaction_uuid);
      const std::optional<FetchedCatalog> catalog = obtain_catalog();
      if (!catalog) log::error("Could not retrieve catalog; skipping run");
      if (catalog && accepts_environment(*catalog)) {
        graceful_stop.emplace();
        apply(*catalog);
      }
    } catch (const Error& error) {
      log::error("Failed to apply catalog: " + error.render());
    }
    if (switching_) {
      progress_.logs = report_.logs;
      return std::nullopt;
    }
    if (!run_hook(settings_, "postrun_command")) report_.completed = false;
    if (settings_.boolean("resubmit_facts") && files_) resubmit_facts();
  }
  publish();
  return report_.completed ? report_.exit_status() : 1;
}

void EnvironmentRun::report_failure(const std::string& reason) {
  {
    const engine::ReportLog copy_of_log(report_);
    log::error(reason);
    if (progress_.environment.empty()) report_.environment = first_environment();
    run_hook(settings_, "postrun_command");
  }
  publish();
}

}  // namespace bunraku::remote
