#include "server/work/report_processors.h"

#include <algorithm>

#include "environment/environment.h"
#include "http/http_client.h"
#include "pki/pki_files.h"
#include "ruby/agent/extensions.h"
#include "server/work/key_relay.h"
#include "server/work/worker.h"
#include "store/report_files.h"
#include "support/clock.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"
#include "value/yaml.h"

namespace bunraku::server {
namespace {

std::string report_as_yaml(const Value& report) {
  return to_yaml(yaml_tagged("!ruby/object:Puppet::Transaction::Report", report));
}

/// Named by the minute, as Puppet's are. Further ones in that minute get a number.
void write_report_file(const Settings& settings, const std::string& node, const Value& report) {
  constexpr mode_t kFileMode = 0640;
  const std::string directory = make_report_directory(settings.string("reportdir"), node);
  const Descriptor lock = lock_directory(directory);
  const std::string stem = join_path(directory, format_utc(now().tv_sec, "%Y%m%d%H%M"));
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

/// One that fails keeps the report from no other.
void run_processor(std::string_view name, std::string_view node, FunctionRef<void()> process) {
  try {
    process();
  } catch (const Error& error) {
    log::error(fmt::format("Report {} failed for {}: {}", name, node, error.summary()));
  }
}

/// These have had the report by the time that it is safe. The store passes it on to a PuppetDB.
bool runs_with_store(std::string_view processor) {
  return processor == "store" || processor == "log" || processor == "puppetdb" || processor == "none";
}

}  // namespace

void run_local_processors(const Settings& settings, const std::string& node, const Value& report) {
  for (const std::string& name : settings.list("reports")) {
    run_processor(name, node, [&] {
      if (name == "store") write_report_file(settings, node, report);
      if (name == "log") log_agents_messages(node, report);
    });
  }
}

bool has_slow_processors(const Settings& settings) {
  const std::vector<std::string> names = settings.list("reports");
  return !std::all_of(names.begin(), names.end(), runs_with_store);
}

void run_slow_processors(const Worker& worker, Environment& environment, const std::string& node, const Value& report) {
  const std::unique_ptr<engine::Extensions> modules = ruby::make_extensions(environment);
  for (const std::string& name : worker.settings().list("reports")) {
    if (runs_with_store(name)) continue;
    run_processor(name, node, [&] {
      if (name == "http") {
        worker.relay()->post_report(report_as_yaml(report));
      } else if (!modules->process_report(name, report)) {
        log::warning(fmt::format("No report named '{}' in the environment {}", name, environment.name()));
      }
    });
  }
}

void post_report(const Configuration& configuration, std::string_view yaml) {
  const Settings& settings = configuration.settings;
  const HttpRequest request{.method = "POST",
                            .url = settings.string("reporturl"),
                            .headers = {{"Content-Type", "application/x-yaml"}},
                            .body = yaml,
                            .time_limit = configuration.limits.seconds / 2};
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

}  // namespace bunraku::server
