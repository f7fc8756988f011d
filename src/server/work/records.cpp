#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "engine/clock.h"
#include "facts/facts.h"
#include "ruby/agent/extensions.h"
#include "server/work/handlers.h"
#include "server/work/loaded_code.h"
#include "server/work/worker.h"
#include "store/query/routes.h"
#include "store/store.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"
#include "value/yaml.h"
#include "wire/http_client.h"
#include "wire/pki/pki_files.h"

namespace bunraku::server {
namespace {

/// A JSON object whose `name_key` is the node in the request's path.
Value own_document(const Request& request, std::string_view name_key) {
  constexpr int kDeepestNesting = 1000;
  if (!lists_type(request.content_type, kJsonType) && !lists_type(request.content_type, kPsonType)) {
    throw refusal(request.content_type.empty() ? 400 : 415, "the body's Content-Type must be application/json");
  }
  Value document;
  try {
    document = parse_json(request.body, "the body", {.max_nesting = kDeepestNesting});
  } catch (const Error& error) {
    throw refusal(400, error.summary());
  }
  if (document.is_hash() && document.as_hash().get(name_key) == request.key) return document;
  throw refusal(400, fmt::format("the body must be an object whose '{}' is {}", name_key, request.key));
}

/// While the store is away the agent is told to come back, and so keeps what it has to send.
void store_or_postpone(FunctionRef<void()> write) {
  try {
    write();
  } catch (const Error& error) {
    if (error.name() != "store-unavailable" && error.name() != "store-busy") throw;
    throw refusal(503, error.message());
  }
}

std::string report_as_yaml(const Value& report) {
  return to_yaml(yaml_tagged("!ruby/object:Puppet::Transaction::Report", report));
}

/// Named by the minute, as Puppet's are. Further ones in that minute get a number.
void write_report_file(const Settings& settings, const std::string& node, const Value& report) {
  constexpr mode_t kFolderMode = 0750;
  constexpr mode_t kFileMode = 0640;
  if (contains(node, "/")) throw Error("node-name-invalid", "'{}' cannot be the name of a folder", node);
  const std::string folder = join_path(settings.string("reportdir"), node);
  make_directories(folder, kFolderMode);
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  TEMP_FAILURE_RETRY(flock(lock.get(), LOCK_EX));
  const std::string stem = join_path(folder, engine::format_utc(engine::now().tv_sec, "%Y%m%d%H%M"));
  std::string path = stem + ".yaml";
  for (int number = 2; path_exists(path); ++number) path = fmt::format("{}_{:03}.yaml", stem, number);
  write_file_atomically(path, report_as_yaml(report), kFileMode);
}

void log_agents_messages(const std::string& node, const Value& report) {
  for (const Value& item : flatten(report.as_hash().get("logs"))) {
    if (!item.is_hash()) continue;
    const auto field = [&](std::string_view name) { return display(item.as_hash().get(name)); };
    log::write({.level = log::parse_level(field("level")).value_or(log::Level::Notice),
                .source = fmt::format("//{}/{}", node, field("source")),
                .message = field("message")});
  }
}

void post_report(const Configuration& configuration, const Value& report) {
  const Settings& settings = configuration.settings;
  const std::string yaml = report_as_yaml(report);
  const HttpRequest request{.method = "POST",
                            .url = settings.string("reporturl"),
                            .headers = {{"Content-Type", "application/x-yaml"}},
                            .body = yaml,
                            .time_limit = configuration.time_limit / 2};
  const auto send_trusting = [&](const std::string& authorities) {
    const TlsFiles tls{.authorities = authorities,
                       .certificate = settings.string("hostcert"),
                       .key = settings.string("hostprivkey"),
                       .key_password = pki::key_password(settings)};
    return HttpClient(settings, tls).send(request).status;
  };
  int status = 0;
  try {
    status = send_trusting(configuration.authorities_file());
  } catch (const Error& error) {
    if (error.name() != "http-tls" || !settings.boolean("report_include_system_store")) throw;
    status = send_trusting("");
  }
  if (status / 100 != 2) throw Error("report-refused", "{} answered {}", url_for_display(request.url), status);
}

/// One that fails keeps the report from no other.
void run_processor(std::string_view name, const Request& request, FunctionRef<void()> process) {
  try {
    process();
  } catch (const Error& error) {
    log::error(fmt::format("Report {} failed for {}: {}", name, request.key, error.summary()));
  }
}

/// These have had the report by the time that it is safe. The store passes it on to a PuppetDB.
bool runs_with_store(std::string_view processor) {
  return processor == "store" || processor == "log" || processor == "puppetdb" || processor == "none";
}

}  // namespace

Reply receive_facts(Worker& worker, const Request& request) {
  const Value document = own_document(request, "name");
  if (!document.as_hash().get("values").is_hash()) throw refusal(400, "the facts have no object 'values'");
  const Value trusted = request.client == request.key ? worker.trusted_data(request) : Value();
  const NodeFacts facts{request.key, request.environment, Facts::from_value(document).all(), trusted};
  store_or_postpone([&] { worker.store().put_facts(facts); });
  return json_reply("null");
}

Reply receive_report(Worker& worker, const Request& request) {
  const Value report = own_document(request, "host");
  store_or_postpone([&] { worker.store().put_report(report); });
  const std::vector<std::string> processors = worker.settings().list("reports");
  for (const std::string& name : processors) {
    run_processor(name, request, [&] {
      if (name == "store") write_report_file(worker.settings(), request.key, report);
      if (name == "log") log_agents_messages(request.key, report);
    });
  }
  Reply reply = json_reply(to_json(Value::strings(processors)));
  if (std::all_of(processors.begin(), processors.end(), runs_with_store)) return reply;
  reply.kind = Reply::Kind::Forward;
  reply.route = "processors";
  reply.environment = request.environment;
  return reply;
}

Reply run_report_processors(Worker& worker, const Request& request) {
  return worker.code().use(request, [&](CodeBase& code) {
    const Value report = own_document(request, "host");
    const std::unique_ptr<engine::Extensions> modules = ruby::make_extensions(code.environment());
    for (const std::string& name : worker.settings().list("reports")) {
      if (runs_with_store(name)) continue;
      run_processor(name, request, [&] {
        if (name == "http") {
          post_report(worker.configuration(), report);
        } else if (!modules->process_report(name, report)) {
          log::warning(fmt::format("No report named '{}' in the environment {}", name, request.environment));
        }
      });
    }
    return Reply();
  });
}

Reply serve_query(Worker& worker, const Request& request) {
  QueryReply reply = answer_query_request(worker.store(), {request.method, request.path, request.query, request.body});
  return {reply.status, std::move(reply.content_type), std::move(reply.body), std::move(reply.headers)};
}

}  // namespace bunraku::server
