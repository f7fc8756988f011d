#include <random>

#include "environment/settings.h"
#include "preview/health/causes.h"
#include "preview/health/findings.h"
#include "store/scratch_store.h"
#include "store/selection.h"
#include "support/ranges.h"
#include "value/yaml.h"

namespace bunraku {
namespace {

using health::Finding;
using health::Findings;
using health::kHour;

const std::string kOldCommit(40, 'a');
const std::string kNewCommit(40, 'b');

/// Members of a report, as JSON.
std::string with_event(std::string_view status, std::string_view title, std::string_view message, int line = 7,
                       bool corrective = false) {
  return fmt::format(
      R"("status": "{}", "corrective_change": {}, "resource_statuses": [
      {{"resource_type": "Exec", "title": {}, "file": "/code/environments/production/a.pp", "line": {},
        "events": [{{"status": "{}", "property": "returns", "message": {}, "corrective_change": {}}}]}},
      {{"resource_type": "Service", "title": "after", "skipped": true}}])",
      status == "failure" ? "failed" : "changed", corrective, to_json(Value::string(title)), line, status,
      to_json(Value::string(message)), corrective);
}
std::string failing(std::string_view message, int line = 7) { return with_event("failure", "job", message, line); }
std::string with_log(std::string_view message, std::string_view level = "err") {
  return fmt::format(R"("logs": [{{"level": "{}", "source": "Puppet", "message": {}}}])", level,
                     to_json(Value::string(message)));
}
std::string not_compiled(std::string_view node) {
  return with_log(
      fmt::format("Could not retrieve catalog from remote server: Error 500 on SERVER: Server Error: no "
                  "role (file: /code/environments/production/site.pp, line: 3, column: 1) on node {}",
                  node));
}
std::string on_cache(std::string_view node) {
  return R"("cached_catalog_status": "on_failure", )" + not_compiled(node);
}

struct HealthSite {
  EpochMillis ago(int hours) const { return now - (hours * kHour); }

  void run(std::string_view node, int hours_ago, std::string_view members = "") const {
    Hash report{{"host", Value::string(node)},
                {"time", Value::string(iso_time(ago(hours_ago)))},
                {"environment", Value::string("production")},
                {"configuration_version", Value::integer(ago(hours_ago) / 1000)},
                {"status", Value::string("unchanged")}};
    const Value given = parse_json(fmt::format("{{{}}}", members));
    for (const auto& [key, value] : given.as_hash()) report.set(key, value);
    store->put_report(Value::hash(std::move(report)), ago(hours_ago));
  }

  /// A node in each state, named after it, and two whose status hides a failure.
  void add_every_state() const {
    run("failed", 1, failing("no"));
    run("cached", 1, on_cache("cached"));
    run("silent", 9, failing("no"));
    run("corrected", 1, with_event("success", "job", "ran", 7, true));
    run("changed", 1, with_event("success", "job", "ran"));
    run("pending", 1, R"("noop_pending": true, "corrective_change": true)");
    run("unchanged", 5, failing("no"));
    run("unchanged", 1,
        with_log(R"(it said "level":"err")", "warning") + R"(, "cached_catalog_status": "explicitly_requested")");
    run("logged", 1, with_log("a fact broke", "crit"));
    run("odd", 1, R"("status": null)");
    store.put_facts("unreported", "{}", now);
  }

  health::Scope since(int hours) const { return {{ago(hours)}}; }
  Findings failures(int hours = 24) const { return health::find_failures(*store, since(hours)); }
  std::string select(std::string_view yaml) const {
    const Settings settings;
    return join(KnownNodes(settings, *store).select(NodeSelection::from_data(parse_yaml(yaml, "plan"))), " ");
  }

  ScratchStore store;
  EpochMillis now = epoch_millis() - 60'000;
};

/// The nodes of each group, with a star on those that still have it.
std::string nodes_of_groups(const Findings& found) {
  const auto name = [](const health::AffectedNode& node) { return node.name + (node.current ? "*" : ""); };
  return join(strings_of(found.groups, [&](const Finding& one) { return join(strings_of(one.nodes, name), " "); }),
              ", ");
}

}  // namespace

TEST_CASE("a node's state is true to its last run, whatever that run's status says") {
  const HealthSite site;
  site.add_every_state();
  for (const NodeStatus& node : site.store->nodes()) {
    CHECK(node.state(site.now, 7200) == (node.name == "logged" || node.name == "odd" ? "failed" : node.name));
    if (node.name == "silent") CHECK(node.last_run() == "failed");
    if (node.name == "unreported") continue;
    const Value report = site.store->history()->report(node.report_hash);
    CHECK(report.get("certname") == node.name);
    CHECK(report.get("state") == node.last_run());
  }
  CHECK(site.store->history()->report("none").is_undef());
}

TEST_CASE("runs are counted and listed by state alike, for the fleet, for a few nodes and for many") {
  const HealthSite site;
  site.add_every_state();
  std::vector<std::string> many = site.store->node_names();
  for (int i = 10; i < 40; ++i) many.push_back(fmt::format("z{}", i));
  using Names = std::optional<std::vector<std::string>>;
  for (const Names& nodes : {Names(), Names(site.store->node_names()), Names(many)}) {
    const auto history = site.store->history();
    const health::Scope scope{{site.ago(9), site.now}, nodes};
    const std::vector<health::RunCounts> counts = history->count_runs(scope, 5 * kHour);
    REQUIRE(counts.size() == 2);
    CHECK(counts[0].by_state == std::array<int64_t, 6>{2, 0, 0, 0, 0, 0});
    CHECK(counts[1].by_state == std::array<int64_t, 6>{3, 1, 1, 1, 1, 1});
    for (const std::string state : {"cached", "corrected", "changed", "pending", "unchanged"}) {
      const std::vector<health::Run> runs = history->runs(scope, {state}, 10);
      REQUIRE(runs.size() == 1);
      CHECK(runs[0].node == state);
      CHECK(runs[0].state == state);
    }
    CHECK(history->runs(scope, {"failed"}, 4).back().node == "unchanged");
  }
  CHECK(thrown_name([&] { site.store->history()->count_runs({}, kHour); }) == "selector-malformed");
}

TEST_CASE("a timeline has the latest first, with the counts of events") {
  const HealthSite site;
  site.run("a", 1);
  site.run("a", 3, failing("no"));
  site.run("a", 2, with_event("success", "job", "ran"));
  site.store->deactivate("a");
  const auto history = site.store->history();
  const std::vector<health::Run> runs = history->runs({.nodes = {{"a"}}}, {}, 10);
  const auto line = [](const health::Run& run) {
    return fmt::format("{} {} {} {}", run.state, run.changes, run.failures, run.skips);
  };
  CHECK(join(strings_of(runs, line), ", ") == "unchanged 0 0 0, changed 1 0 1, failed 0 1 1");
  CHECK(history->report(runs.back().hash).get("resource_events").as_array().size() == 2);
  CHECK(site.failures().groups.empty());
}

TEST_CASE("nodes are selected by status and time") {
  const HealthSite site;
  site.add_every_state();
  constexpr std::pair<const char*, const char*> kCases[] = {
      {"status: failed", "failed logged odd"},
      {"status: ['cached,silent', unreported]", "cached silent unreported"},
      {"{name: c*, not: {status: changed}}", "cached corrected"},
      {"{status: failed, since: 6h}", "failed logged odd unchanged"},
      {"until: 4h", "silent unchanged"},
      {"{since: 6h, until: 4h}", "unchanged"},
      {"{since: 6h, not: {status: [failed, cached]}}", "changed corrected pending"},
  };
  for (const auto& [selector, expected] : kCases) {
    CHECK_MESSAGE(site.select(selector) == expected, std::string(selector));
  }
  for (const char* yaml : {"status: faild", "status: ','", "since: soon", "since:", "since: 12", "not: {since: 1h}",
                           "{status: silent, since: 1h}", "{since: 1h, until: 2h}"}) {
    CHECK_MESSAGE(thrown_name([&] { site.select(yaml); }) == "selector-malformed", std::string(yaml));
  }
  const NodeSelection selection = NodeSelection::from_data(parse_yaml("{since: 1h, not: {status: failed}}", "plan"));
  CHECK(NodeSelection::from_data(selection.to_data()).describe() == "--not-status failed --since 1h");
}

TEST_CASE("a moment is a duration, a time of day or a date") {
  const auto local = [](const char* text) { return EpochMillis{parse_time(text).value_or(0)} * 1000; };
  const EpochMillis now = local("2026-01-31 07:00");
  CHECK(health::parse_moment("1d12h", now) == now - (36 * kHour));
  CHECK(health::parse_moment("999999999999999y", now) == 0);
  CHECK(health::parse_moment("22:00", now) == local("2026-01-30 22:00"));
  CHECK(health::parse_moment("6:30", now) == local("2026-01-31 06:30"));
  CHECK(health::parse_moment("yesterday", now) == local("2026-01-30"));
  CHECK(health::parse_moment("2026-01-02 03:04", now) == local("2026-01-02 03:04"));
  CHECK(iso_time(health::parse_moment("2026-01-02T03:04:05+01:00", now)) == "2026-01-02T02:04:05.000Z");
  for (const char* text :
       {"", "h", "-1h", "1x", "25:00", "2026-13-01", "2026-02-30", "2026-04-31T10:00Z", "2026-01-02 noon"}) {
    CHECK_MESSAGE(thrown_name([&] { health::parse_moment(text, now); }) == "selector-malformed", std::string(text));
  }
}

TEST_CASE("one failure is one group, whatever names, addresses, times and process ids it has") {
  const HealthSite site;
  site.run("web.example.com", 2, failing("Jan  9 23:59:01 web x[81]: 10.0.0.1 and fe80::1 in /tmp/aB/c: pid 7, 12 ms"));
  site.run("db.example.com", 1,
           failing("Jan 10 00:00:02 db x[4321]: 10.1.2.33 and fe80::a2 in /tmp/xy/c: pid 88, 3 ms"));
  const Findings found = site.failures();
  REQUIRE(nodes_of_groups(found) == "db.example.com* web.example.com*");
  CHECK(found.groups[0].resource == "Exec[job]");
  CHECK(found.groups[0].location.describe() == "a.pp:7");
  CHECK(found.groups[0].forms == 1);
}

TEST_CASE("different failures stay apart, and a message that varies is one") {
  const HealthSite site;
  site.run("a", 1, failing("'job' returned 1 instead of one of [0]"));
  site.run("b", 2, failing("'job' returned 127 instead of one of [0]"));
  site.run("c", 3, failing("Command exceeded timeout"));
  site.run("d", 4, with_log("Connection refused"));
  site.run("e", 5, with_log("certificate verify failed"));
  site.run("f", 6, with_log("No space left"));
  CHECK(nodes_of_groups(site.failures()) == "a*, b*, c*, d*, e*, f*");
  for (const int rack : {1, 2, 3}) {
    site.run(fmt::format("r{}", rack), 1, failing(fmt::format("no switch in the rack {}", rack * 11)));
    site.run("v", rack + 6, failing(fmt::format("the queue is at {}", rack)));
  }
  const Findings found = health::find_failures(*site.store, site.since(24), 1);
  CHECK(nodes_of_groups(found) == "r1* r2* r3*");
  CHECK(found.groups[0].other_forms.size() == 2);
  CHECK(found.omitted == 7);
  CHECK(found.nodes == 10);
}

TEST_CASE("a failed compile is one cause, with or without a cached catalog") {
  const HealthSite site;
  site.run("a", 1, on_cache("a"));
  site.run("b", 1, R"("status": "failed", )" + not_compiled("b"));
  site.run("c", 1, on_cache("c") + ", " + failing("no"));
  site.run("d", 2, R"("status": "failed")");
  const Findings found = site.failures();
  REQUIRE(nodes_of_groups(found) == "a* b* c*, c*, d*");
  CHECK(found.groups[0].kind == Finding::Kind::Compile);
  CHECK(found.groups[0].message == "no role");
  CHECK(found.groups[0].location.describe() == "site.pp:3");
  CHECK(found.groups[0].cached_runs == 2);
  CHECK(found.runs == 4);
}

TEST_CASE("a failure's start is sought before the period, on every node, though its line has moved") {
  const HealthSite site;
  health::note_code_version(*site.store, "", "production", kOldCommit, site.ago(100));
  health::note_code_version(*site.store, "", "production", kNewCommit, site.ago(30) - 1);
  health::note_code_version(*site.store, "", "production", kNewCommit, site.ago(20));
  for (int hours = 1; hours <= 40; ++hours) {
    site.run("canary", hours,
             hours <= 30 || hours == 35 ? failing(hours < 30 ? "no (corrective)" : "no", hours < 10 ? 9 : 7) : "");
    if (hours % 4 == 2) site.run("late", hours, hours <= 14 && hours > 2 ? failing("no", 9) : "");
  }
  const Findings found = site.failures(6);
  REQUIRE(nodes_of_groups(found) == "canary* late");
  const health::Onset onset = found.groups[0].onset.value_or(health::Onset());
  CHECK(found.groups[0].location.line == 9);
  CHECK(onset.run.node == "canary");
  CHECK(onset.run.time == site.ago(30));
  CHECK(onset.code.version == kNewCommit);
  CHECK(onset.code.first_compiled == site.ago(30) - 1);
  CHECK(onset.code_before.version == kOldCommit);
  CHECK_FALSE(onset.oldest_kept);
  const Findings earlier = health::find_failures(*site.store, {{site.ago(14), site.ago(12)}});
  CHECK(nodes_of_groups(earlier) == "canary* late");
  CHECK(earlier.groups.at(0).id == found.groups[0].id);
}

TEST_CASE("a run that did not try a resource neither ends its failure nor hides when that began") {
  const std::string untried[] = {with_event("noop", "job", "would run") + R"(, "status": "unchanged", "noop": true)",
                                 R"("resource_statuses": [{"resource_type": "Exec", "title": "job", "skipped": true}])",
                                 R"("status": "failed", )" + not_compiled("a"),
                                 R"("status": "failed", "resource_statuses": [{"resource_type": "File", "title": "x",
         "events": [{"status": "failure", "message": "resource is part of a dependency cycle"}]}])"};
  for (const std::string& members : untried) {
    CAPTURE(members);
    const HealthSite site;
    site.run("a", 40);
    site.run("a", 30, failing("no"));
    site.run("b", 31, failing("no"));
    for (const char* node : {"a", "b", "mended"}) {
      for (int hours = 20; hours < 29; ++hours) site.run(node, hours, members);
      site.run(node, 10, failing("no"));
      for (int hours = 1; hours < 8; ++hours) site.run(node, hours, members);
    }
    site.run("mended", 8, with_log("a fact broke"));
    Findings found = site.failures(12);
    std::erase_if(found.groups, [](const Finding& one) { return one.resource != "Exec[job]"; });
    REQUIRE(nodes_of_groups(found) == "a* b* mended");
    CHECK(found.groups[0].onset.value_or(health::Onset()).run.time == site.ago(31));
  }
}

TEST_CASE("a no-op run ends a failure that came before any change") {
  const HealthSite site;
  site.run("a", 2, replace_all(failing("Could not evaluate: no"), R"("returns")", "null"));
  site.run("a", 1, with_event("noop", "job", "would run"));
  CHECK(nodes_of_groups(site.failures()) == "a");
}

TEST_CASE("an error in code that has no file is a failed compile") {
  CHECK(health::cause_in_error({.title = "Puppet", .message = "Syntax error (line: 1, column: 10)"}).kind ==
        Finding::Kind::Compile);
}

TEST_CASE("a start that the store no longer has is not claimed, and a site's own version is shown") {
  const HealthSite site;
  site.run("a", 2, failing("no") + R"(, "configuration_version": "release-7")");
  site.run("a", 1, failing("no"));
  const health::Onset onset = site.failures().groups.at(0).onset.value_or(health::Onset());
  CHECK(onset.oldest_kept);
  CHECK(onset.code.version == "release-7");
}

TEST_CASE("a commit is read from a branch, from packed references and from a deploy's summary") {
  const ScratchDirectory code;
  CHECK(health::commit_in(code.path()) == "");
  code.put(".r10k-deploy.json", fmt::format(R"({{"signature": "{}"}})", kOldCommit));
  CHECK(health::commit_in(code.path()) == kOldCommit);
  code.put(".git/HEAD", "ref: refs/heads/main\n");
  code.put(".git/packed-refs", fmt::format("{} refs/heads/main2\n{} refs/heads/main\n", kOldCommit, kNewCommit));
  CHECK(health::commit_in(code.path()) == kNewCommit);
  code.put(".git/refs/heads/main", kOldCommit + "\n");
  CHECK(health::commit_in(code.path()) == kOldCommit);
}

TEST_CASE("a change is recurring only if each of the last runs had it, and corrective only if its event says so") {
  const HealthSite site;
  for (const int hours : {1, 2, 3, 4}) {
    site.run("always", hours, with_event("success", "job", std::to_string(hours)));
    site.run("busy", hours, with_event("success", fmt::format("job {}", hours), "ran", 7, hours == 2));
    site.run("lately", hours, hours < 3 ? with_event("success", "job", "ran") : "");
    site.run("mended", hours, hours > 1 ? with_event("success", "job", "ran") : "");
  }
  const Findings recurring = health::find_recurring_changes(*site.store, site.since(24));
  REQUIRE(nodes_of_groups(recurring) == "always*");
  CHECK(recurring.groups[0].onset.value_or(health::Onset()).run.time == site.ago(4));
  CHECK(nodes_of_groups(health::find_recurring_changes(*site.store, {{0, site.ago(1)}})) == "always* mended");
  const Findings corrective = health::find_corrective_changes(*site.store, site.since(24));
  REQUIRE(nodes_of_groups(corrective) == "busy");
  CHECK(corrective.groups[0].resource == "Exec[job 2]");
}

TEST_CASE("any text makes a cause, and masking never lengthens it") {
  constexpr std::string_view kPieces[] = {"(file: ", ", line: ", ")",         "\n",   " ",   "/environments/",
                                          "/tmp/",   "12345",    ":",         ".",    "[",   "]",
                                          "/",       "a",        " on node ", "\xff", "pid", "7"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int i = 0; i < 5000; ++i) {
    std::string text;
    for (size_t count = random() % 12; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
    const health::Cause cause =
        health::cause_in_error({.title = i % 2 == 0 ? "Puppet" : text.c_str(), .message = text});
    REQUIRE(contains(text, cause.resource));
    REQUIRE(health::without_circumstances(text).size() <= text.size());
  }
}

}  // namespace bunraku
