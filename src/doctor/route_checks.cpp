#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "doctor/checks.h"
#include "environment/puppetserver_files.h"
#include "server/configuration.h"
#include "server/routes.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::doctor {
namespace {

constexpr std::string_view kRouteAdvice = "keep a puppetserver for the tool that calls it";

/// Every server's stock file opens the tasks to all, so that rule shows no use.
bool is_stock(const server::AccessRule& rule) { return rule.name == "puppet tasks information"; }

void check_rules(const server::AccessRules& access, Findings& findings) {
  for (const server::AccessRule& rule : access.rules()) {
    if (is_stock(rule) || (!rule.open && rule.allowed.empty())) continue;
    const std::string_view route = server::unsupported_route(without_prefix(rule.path, "^"));
    if (route.empty()) continue;
    findings.add({Effect::Lacks, "route", fmt::format("the rule '{}' opens {}, which answers 404", rule.name, route),
                  file_line(rule.location), std::string(kRouteAdvice)});
  }
}

/// A day of a large site's log is hundreds of megabytes, and tools that call a route do so often.
std::string end_of_log(const std::string& path) {
  constexpr off_t kMostBytes = off_t{32} << 20;
  const Descriptor log = open_file(path, O_RDONLY, "read");
  lseek(log.get(), std::max<off_t>(open_file_status(log.get(), "read", path).st_size - kMostBytes, 0), SEEK_SET);
  return utf8::scrub(read_all(log.get(), path));
}

void check_access_log(const std::string& path, Findings& findings) {
  const Regex& answered = Regex::get(R"(\A(\S+) [^"]*"[A-Z]+ (/[^\s?]*)[^"]*" [23]\d\d )");
  std::map<std::string, std::vector<std::string>> clients;
  const std::string log = end_of_log(path);
  for (const std::string_view line : split(log, "\n")) {
    const auto request = answered.search(line);
    const std::string_view target = request ? *request->group(2) : "";
    // Our /metrics/v2 has PuppetDB's metrics, and none of puppetserver's.
    const std::string_view known = server::unsupported_route(target);
    if (!request || (known.empty() && server::route_at(target) != nullptr)) continue;
    const auto start = Regex::get(R"(\A(?:/[^/]*){1,3})").search(target);
    clients[std::string(known.empty() ? start->text() : known)].emplace_back(*request->group(1));
  }
  for (auto& [route, addresses] : clients) {
    const std::string count = counted(addresses.size(), "request");
    sort_unique(addresses);
    findings.add({Effect::Lacks,
                  "route",
                  fmt::format("{} would answer 404, and has had {} from {}", route, count, some_names(addresses)),
                  {path},
                  std::string(kRouteAdvice)});
  }
}

/// Empty if puppetserver's files name none.
std::string access_log_path(const Settings& settings) {
  const std::string configuration = puppetserver_value(settings, "webserver", "access-log-config").string_or();
  const std::string appenders = utf8::scrub(read_file_if_present(configuration).value_or(""));
  const auto file = Regex::get(R"(<file>\s*(.+?)\s*</file>)").search(appenders);
  return std::string(file ? *file->group(1) : "");
}

}  // namespace

void check_routes(const server::Configuration& configuration, Findings& findings) {
  check_rules(configuration.access, findings);
  findings.attempt("route", puppetserver_directory(configuration.settings), "run doctor as root", [&] {
    if (const std::string log = access_log_path(configuration.settings); is_file(log)) check_access_log(log, findings);
  });
}

}  // namespace bunraku::doctor
