#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "scratch_store.h"
#include "store/jobs.h"
#include "store/report_files.h"
#include "store/uptime.h"
#include "support/directories.h"

namespace bunraku {
namespace {

constexpr EpochMillis kMinute = 60'000;
constexpr Retention kShortRetention{.report_ttl = 1200, .node_ttl = 600, .node_purge_ttl = 900};

/// Its clock starts ahead of the real one, so that the store stamps rows with this server's marks.
struct SimulatedServer {
  explicit SimulatedServer(Store& used) : store(used) {
    store.note_server("server");
    beat();
  }

  void beat() { heartbeat.beat(store, kShortRetention, clock, monotonic); }

  void run(int minutes) {
    for (int i = 0; i < minutes; ++i) {
      clock += kMinute;
      monotonic += 60;
      beat();
    }
  }

  void restart_at(EpochMillis time) {
    heartbeat = {};
    clock = time;
    beat();
  }

  /// The nodes that expired and were purged, and the reports that were dropped.
  std::string sweep() {
    const SweepCounts counts = store.sweep(kShortRetention, clock);
    return fmt::format("{} {} {}", counts.expired_nodes, counts.purged_nodes, counts.reports);
  }

  Store& store;
  Heartbeat heartbeat;
  EpochMillis clock = epoch_millis() + kDay;
  double monotonic = 0;
};

void add_reporting_node(const ScratchStore& store, const std::string& node) {
  store->put_catalog(sample_catalog(node, {sample_resource("Host", "h", "{}", true)}));
  store->put_report(sample_report(node, 1));
  store->put_report(sample_report(node, 2));
}

std::string put_report_file(const ScratchDirectory& directory, std::string_view node, EpochMillis time) {
  std::string name = iso_time(time).substr(0, 16);
  std::erase_if(name, [](char c) { return !is_digit(c); });
  const std::string path = directory.put(fmt::format("{}/{}.yaml", node, name));
  const timespec times[] = {{time / 1000, 0}, {time / 1000, 0}};
  REQUIRE(utimensat(AT_FDCWD, path.c_str(), times, 0) == 0);
  return path;
}

}  // namespace

TEST_CASE("while a server runs, a silent node expires, loses its older reports and is purged") {
  const ScratchStore store;
  SimulatedServer server(*store);
  add_reporting_node(store, "silent");
  add_reporting_node(store, "lively");
  const auto run = [&](int minutes) {
    server.run(minutes);
    store.put_facts("lively", "{}");
    return server.sweep();
  };
  CHECK(run(10) == "0 0 0");
  CHECK(run(1) == "1 0 0");
  CHECK(store.active_nodes() == "lively");
  CHECK(run(9) == "0 0 0");
  CHECK(run(1) == "0 0 2");
  CHECK(store->find_reports("silent", 10).size() == 1);
  CHECK(run(5) == "0 0 0");
  CHECK(run(1) == "0 1 0");
  for (const char* table : {"nodes", "catalogs", "reports"}) CHECK(store.count(table) == 1);
}

TEST_CASE("an outage or a jump of the clock makes nothing older") {
  const ScratchStore store;
  SimulatedServer server(*store);
  server.run(25);
  add_reporting_node(store, "a");
  add_reporting_node(store, "deactivated");
  store->deactivate("deactivated", kSomeTime);
  const EpochMillis right = server.clock;
  for (const EpochMillis jump : {8 * kDay, -60 * kDay, 4000 * kDay, kMinute}) {
    server.restart_at(right + jump);
    CHECK(server.sweep() == "0 0 0");
    server.clock += 30 * kDay;
    server.run(1);
    CHECK(server.sweep() == "0 0 0");
  }
  // A machine that was suspended, and a sweep by hand while the server is down.
  server.monotonic += 86'400;
  server.run(1);
  for (int hour = 0; hour < 3; ++hour, server.clock += 60 * kMinute) CHECK(server.sweep() == "0 0 0");
  CHECK(store.active_nodes() == "a");
}

TEST_CASE("what was stamped while the clock was ahead grows old once it is right") {
  const ScratchStore store;
  SimulatedServer server(*store);
  const EpochMillis right = server.clock;
  server.restart_at(right + (400 * kDay));
  add_reporting_node(store, "a");
  server.restart_at(right);
  server.run(21);
  CHECK(server.sweep() == "0 0 1");
  server.run(11);
  CHECK(server.sweep() == "1 0 0");
}

TEST_CASE("servers that run side by side count the time once") {
  const ScratchStore store;
  SimulatedServer first(*store);
  SimulatedServer second(*store);
  for (int minute = 0; minute < 5; ++minute) {
    first.run(1);
    second.run(1);
  }
  second.run(2);
  CHECK(read_uptime(*store).last().uptime == 7 * kMinute);
}

TEST_CASE("a store with no record of uptime takes it from its reports") {
  const ScratchStore store;
  const EpochMillis start = epoch_millis() - (100 * kDay);
  for (int day = 0; day <= 5; ++day) store->put_report(sample_report("a", day), start + (day * kDay));
  Heartbeat().beat(*store, {}, epoch_millis(), 0);
  store->note_server("server");
  CHECK(read_uptime(*store).last().uptime == 5 * kDay);
  CHECK(store->sweep({.report_ttl = 3 * kDay / 1000}).reports == 3);
}

TEST_CASE("without a server, the pauses between runs count and longer gaps do not" *
          doctest::skip(environment_variable("BUNRAKU_TEST_POSTGRESQL").has_value())) {
  const ScratchStore store;
  const Retention retention{.node_ttl = 7 * kDay / 1000};
  store.put_facts("a", "{}");
  EpochMillis clock = epoch_millis() + 1;
  for (const int days : {0, 1, 1, 30, 1, -400, 1, 400, 1, 1, 8}) {
    CHECK(store->sweep(retention, clock += days * kDay).expired_nodes == 0);
  }
  int64_t expired = 0;
  for (int day = 0; day < 8; ++day) expired += store->sweep(retention, clock += kDay).expired_nodes;
  CHECK(expired == 1);
}

TEST_CASE("without a server, PostgreSQL's clock counts and that of a machine which sweeps does not" *
          doctest::skip(!environment_variable("BUNRAKU_TEST_POSTGRESQL"))) {
  const ScratchStore store;
  store.put_facts("a", "{}");
  for (int day = 0; day < 9; ++day) {
    CHECK(store->sweep({.node_ttl = 7 * kDay / 1000}, epoch_millis() + (day * kDay)).expired_nodes == 0);
  }
}

TEST_CASE("whatever the clock does, a cutoff is never early, and the log stays short") {
  std::mt19937 random(17);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
  UptimeLog log;
  std::vector<UptimeLog::Mark> all;
  UptimeLog::Mark mark{.time = kSomeTime};
  for (int step = 0; step < 3000; ++step) {
    const EpochMillis jump =
        step < 2000 && random() % 100 == 0 ? (static_cast<EpochMillis>(random() % 200) - 100) * kDay : 0;
    mark = {.uptime = mark.uptime + kMinute, .time = mark.time + kMinute + jump, .last_report = step};
    log.add(all.emplace_back(mark));
    const auto minutes = static_cast<int>(1 + (random() % all.size()));
    const auto cutoff = log.cutoff(int64_t{minutes} * 60);
    if (!cutoff) continue;
    const auto earliest =
        std::min_element(all.end() - minutes - 1, all.end(), [](auto a, auto b) { return a.time < b.time; });
    REQUIRE(cutoff->time <= earliest->time);
    REQUIRE(cutoff->last_report <= step - minutes);
    REQUIRE(cutoff->last_report >= step - minutes - (minutes * 3 / 100));
  }
  CHECK(log.serialize().size() < 12'000);
  CHECK(UptimeLog::parse(log.serialize()).serialize() == log.serialize());
  CHECK(thrown_name([] { UptimeLog::parse(R"({"format": 2})"); }) == "store-too-new");
}

TEST_CASE("report files are set aside by the calendar, and deleted only by uptime") {
  const ScratchDirectory directory;
  const std::string old = put_report_file(directory, "a", kSomeTime);
  const std::string latest = put_report_file(directory, "a", kSomeTime + kMinute);
  const std::string others[] = {directory.put("a/notes.yaml"), put_report_file(directory, "deep/below", kSomeTime),
                                put_report_file(directory, "deep/below", kSomeTime + kMinute)};
  REQUIRE(symlink("deep/below", directory.path("link").c_str()) == 0);
  const std::string aside = directory.path(".expired/a/" + std::string(base_name(old)));
  UptimeLog uptime;
  uptime.add({.time = kSomeTime + (2 * kMinute)});

  CHECK(sweep_report_files(directory.path(), kShortRetention, uptime, kSomeTime + (60 * kDay)) == 0);
  CHECK((!path_exists(old) && path_exists(aside) && path_exists(latest)));
  CHECK(sweep_report_files(directory.path(), kShortRetention, uptime, kSomeTime + (3 * kMinute)) == 0);
  CHECK((path_exists(old) && !path_exists(directory.path(".expired"))));

  sweep_report_files(directory.path(), kShortRetention, uptime, kSomeTime + (60 * kDay));
  uptime.add({.uptime = 20 * kMinute, .time = kSomeTime + (60 * kDay)});
  CHECK(sweep_report_files(directory.path(), kShortRetention, uptime, kSomeTime + (60 * kDay)) == 1);
  CHECK((!path_exists(old) && !path_exists(aside) && path_exists(latest)));
  uptime.add({.uptime = 25 * kMinute, .time = kSomeTime + (61 * kDay)});
  CHECK(sweep_report_files(directory.path(), kShortRetention, uptime, kSomeTime + (61 * kDay)) == 1);
  CHECK(!path_exists(latest));
  for (const std::string& path : others) CHECK(path_exists(path));
}

TEST_CASE("a node without a server sweeps its own report files by the days on which it ran") {
  const ScratchDirectory directory;
  const EpochMillis stopped = epoch_millis() - (100 * kDay);
  for (int day = 0; day < 6; ++day) put_report_file(directory, "a", stopped - (day * kDay));
  const std::string aside = put_report_file(directory, ".expired/a", stopped - (7 * kDay));
  const Retention retention{.report_ttl = 3 * kDay / 1000};
  const timespec times[] = {{stopped / 1000, 0}, {stopped / 1000, 0}};
  REQUIRE(utimensat(AT_FDCWD, directory.path("a").c_str(), times, 0) == 0);
  sweep_own_report_files(directory.path("a"), retention);
  CHECK(list_directory(directory.path("a")).size() == 4);
  CHECK(!path_exists(aside));
}

TEST_CASE("a report file from the future does not take the place of a node's latest") {
  const ScratchDirectory directory;
  const std::string latest = put_report_file(directory, "a", kSomeTime);
  put_report_file(directory, "a", kSomeTime + (400 * kDay));
  sweep_report_files(directory.path(), kShortRetention, {}, kSomeTime + kDay);
  CHECK(path_exists(latest));
}

TEST_CASE("a report file from the future grows old once the clock is right") {
  const ScratchDirectory directory;
  const std::string latest = put_report_file(directory, "a", kSomeTime);
  const std::string misdated = put_report_file(directory, "a", kSomeTime + (400 * kDay));
  const std::string only = put_report_file(directory, "b", kSomeTime + (400 * kDay));
  UptimeLog uptime;
  const auto sweep_after = [&](int minutes) {
    uptime.add({.uptime = minutes * kMinute, .time = kSomeTime + (minutes * kMinute)});
    return sweep_report_files(directory.path(), {.report_ttl = 1200}, uptime, uptime.last().time);
  };
  for (const int minutes : {0, 20, 40}) CHECK(sweep_after(minutes) == 0);
  CHECK(sweep_after(61) == 1);
  CHECK((path_exists(latest) && !path_exists(misdated) && path_exists(only)));
}

}  // namespace bunraku
