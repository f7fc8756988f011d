#include "server/work/records.h"

#include <algorithm>

#include "pipeline/compile_node.h"
#include "pipeline/records.h"
#include "ruby/agent/extensions.h"
#include "server/work/key_relay.h"
#include "server/work/loaded_code.h"
#include "server/work/worker.h"
#include "store/facts_directory.h"
#include "store/report_files.h"
#include "store/stored_secrets.h"
#include "support/file_lock.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::server {
namespace {

/// A JSON object whose `name_key` is the node in the request's path.
Value own_document(const Request& request, std::string_view name_key) {
  constexpr int kDeepestNesting = 1000;
  if (!lists_type(request.content_type, kJsonType) && !lists_type(request.content_type, kPsonType)) {
    throw http_error(request.content_type.empty() ? 400 : 415, "the body's Content-Type must be application/json");
  }
  Value document;
  try {
    document = parse_json(request.body, "the body", {.max_nesting = kDeepestNesting});
  } catch (const Error& error) {
    throw http_error(400, error.summary());
  }
  if (document.is_hash() && document.as_hash().get(name_key) == request.key) return document;
  throw http_error(400, fmt::format("the body must be an object whose '{}' is {}", name_key, request.key));
}

Reply receive_facts(Worker& worker, const Request& request) {
  const Value document = own_document(request, "name");
  if (!document.as_hash().get("values").is_hash()) throw http_error(400, "the facts have no object 'values'");
  const NodeFacts facts{.node = request.key,
                        .environment = request.environment,
                        .facts = Facts::from_value(document).all(),
                        .trusted = request.client == request.key ? worker.trusted_data(request) : Value(),
                        .time = facts_timestamp(document).value_or(epoch_millis())};
  worker.configuration().facts_files.write(request.key, document);
  store_or_postpone(worker, [&] { store_facts(worker.store(), facts); });
  return json_reply("null");
}

/// These run as the report is stored, and the store passes it on to a PuppetDB. Others may wait for the network or load
/// a module's Ruby, and so have a lane of their own.
bool runs_with_store(std::string_view processor) {
  return processor == "store" || processor == "log" || processor == "puppetdb" || processor == "none";
}

/// Calls `process` with each name in the setting `reports`. A processor that fails is logged, and stops no other.
void each_processor(const Worker& worker, const Request& request, FunctionRef<void(const std::string&)> process) {
  for (const std::string& name : worker.settings().list("reports")) {
    try {
      process(name);
    } catch (const Error& error) {
      log::error(fmt::format("Report {} failed for {}: {}", name, request.key, error.summary()));
    }
  }
}

Reply receive_report(Worker& worker, const Request& request) {
  Value report = own_document(request, "host");
  store_or_postpone(worker, [&] {
    report = without_remembered_secrets(worker.store(), report);
    if (!is_noop_job(ruby_to_s(report.as_hash().get("job_id")))) worker.store().put_report(report);
  });
  each_processor(worker, request, [&](const std::string& name) {
    if (name == "log") log_report(request.key, report);
    if (name != "store") return;
    const std::string directory = make_report_directory(worker.settings().string("reportdir"), request.key);
    const Descriptor lock = lock_directory(directory);
    write_report_file(directory, report_as_yaml(report));
  });
  const std::vector<std::string> processors = worker.settings().list("reports");
  Reply reply = json_reply(to_json(Value::strings(processors)));
  if (std::ranges::all_of(processors, runs_with_store)) return reply;
  reply.kind = Reply::Kind::Forward;
  reply.route = "processors";
  reply.environment = request.environment;
  return reply;
}

Reply run_slow_processors(Worker& worker, const Request& request) {
  const Value report = without_remembered_secrets(worker.store(), own_document(request, "host"));
  return worker.code().use(request, [&](LoadedEnvironment& code) {
    const std::unique_ptr<engine::Extensions> modules = ruby::make_extensions(code.environment());
    each_processor(worker, request, [&](const std::string& name) {
      if (name == "http") {
        worker.relay()->post_report(report_as_yaml(report));
      } else if (!runs_with_store(name) && !modules->process_report(name, report)) {
        log::warning(fmt::format("No report named '{}' in the environment {}", name, code.environment().name()));
      }
    });
    return Reply();
  });
}

// clang-format off
constexpr Route kRecordRows[] = {
    {"facts", "PUT", "/puppet/v3/facts/", Lane::Records, receive_facts, {Audience::OwnNode}, EnvironmentUse::Named},
    // A report is wanted most when its environment has gone.
    {"report", "PUT", "/puppet/v3/report/",
     Lane::Records, receive_report, {Audience::OwnNode}, EnvironmentUse::Lenient},
    {"processors", "", "", Lane::Processors, run_slow_processors},
};
// clang-format on

}  // namespace

void store_or_postpone(Worker& worker, FunctionRef<void()> write) {
  constexpr double kWaitSeconds = 5;
  worker.store().limit_waits(kWaitSeconds);
  try {
    write();
  } catch (const Error& error) {
    if (!is_store_outage(error)) throw;
    throw http_error(503, error.message());
  }
}

constexpr std::span<const Route> kRecordRoutes = kRecordRows;

}  // namespace bunraku::server
