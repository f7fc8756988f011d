#include "server/work/report_processors.h"

#include <algorithm>

#include "environment/environment.h"
#include "http/http_client.h"
#include "pipeline/records.h"
#include "pki/pki_files.h"
#include "ruby/agent/extensions.h"
#include "server/work/key_relay.h"
#include "server/work/worker.h"
#include "store/report_files.h"
#include "support/file_lock.h"
#include "support/log.h"

namespace bunraku::server {
namespace {

void store_report_file(const Settings& settings, const std::string& node, const Value& report) {
  const std::string directory = make_report_directory(settings.string("reportdir"), node);
  const Descriptor lock = lock_directory(directory);
  write_report_file(directory, report_as_yaml(report));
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
      if (name == "store") store_report_file(settings, node, report);
      if (name == "log") log_report(node, report);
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
