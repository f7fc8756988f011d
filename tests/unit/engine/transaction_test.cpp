#include "engine/transaction.h"

#include <doctest/doctest.h>

#include "engine/types/schedule.h"
#include "environment/settings.h"
#include "facts/facts.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Writes down what the engine asks of it.
class Recorder final : public Provider {
 public:
  Recorder() : Provider(Symbol("recorder")) {}

  bool suitable() override { return working; }
  bool prefetches() override { return true; }
  void prefetch(const std::vector<Resource*>& resources) override {
    calls.push_back(fmt::format("prefetch {}", resources.size()));
    if (prefetch_fails) throw Error("test", "no prefetch");
  }
  bool batches() override { return batching; }
  void expect(const std::vector<Resource*>& neighbours) override {
    calls.emplace_back("batch ");
    for (const Resource* resource : neighbours) calls.back() += resource->title();
  }

  std::vector<std::string> calls;
  bool working = true;
  bool batching = false;
  bool prefetch_fails = false;
};

/// One titled "installer" needs no provider, and makes the provider work.
class Probe final : public Resource {
 public:
  Probe(ResourceType& type, CatalogResource declaration, Recorder& recorder)
      : Resource(type, std::move(declaration)), recorder_(recorder) {}

  Provider* provider() override { return title() == "installer" ? nullptr : &recorder_; }
  bool suitable() override { return provider() == nullptr || recorder_.suitable(); }
  CurrentState read() override {
    recorder_.working = true;
    recorder_.calls.push_back(title());
    return {};
  }

 private:
  Recorder& recorder_;
};

class ProbeType final : public ResourceType {
 public:
  ProbeType(Run& run, Recorder& recorder) : ResourceType(run, *find_core_schema("whit")), recorder_(recorder) {}
  std::unique_ptr<Resource> make(CatalogResource declaration) override {
    return std::make_unique<Probe>(*this, std::move(declaration), recorder_);
  }

 private:
  Recorder& recorder_;
};

struct Bench final : Extensions, FileSource {
  Bench() { log::options().console = false; }

  void attach(Run& /*run*/) override {}
  std::unique_ptr<ResourceType> load_type(std::string_view /*name*/) override {
    return std::make_unique<ProbeType>(run, recorder);
  }
  ModuleProvider* find_provider(std::string_view /*type*/, std::string_view /*name*/, bool /*search*/) override {
    return nullptr;
  }
  std::vector<ModuleProvider*> default_candidates(std::string_view /*type*/) override { return {}; }
  bool adds_attribute(Symbol /*type*/, Symbol /*name*/) override { return false; }
  TypeAdditions* additions_to(Symbol /*type*/) override { return nullptr; }
  bool process_report(std::string_view /*name*/, const Value& /*report*/) override { return false; }
  std::optional<std::string> locate(std::string_view /*server*/, std::string_view /*path*/) override { return {}; }

  void probe(const std::string& title, std::string_view attribute = "", std::string_view value = "") {
    CatalogResource& resource = catalog[catalog.add({.type = Symbol("Probe"), .title = title})];
    if (!attribute.empty()) resource.set(Symbol(attribute), Value::string(value));
  }

  std::string apply() {
    run.load(std::move(catalog));
    State state;
    apply_resources(run, state, report);
    return join(recorder.calls, ", ");
  }

  Resource& schedule(std::initializer_list<std::pair<const char*, const char*>> attributes) {
    CatalogResource declaration{.type = Symbol("Schedule"), .title = "test"};
    for (const auto& [name, value] : attributes) declaration.set(Symbol(name), Value::string(value));
    return run.create(std::move(declaration));
  }

  Settings settings;
  Facts facts;
  Recorder recorder;
  Catalog catalog;
  Report report;
  Run run{{.settings = settings, .facts = facts, .files = *this, .extensions = this}};
};

time_t local_time(std::string_view text) { return parse_time(text).value_or(0); }

}  // namespace

TEST_CASE("a resource waits until its provider works") {
  Bench bench;
  bench.recorder.working = false;
  bench.probe("a");
  bench.probe("installer");
  CHECK(bench.apply() == "installer, prefetch 1, a");
  CHECK(bench.report.exit_status() == 0);
}

TEST_CASE("a failed prefetch fails all of the provider's resources, and is not repeated") {
  Bench bench;
  bench.recorder.prefetch_fails = true;
  bench.probe("a");
  bench.probe("b");
  CHECK(bench.apply() == "prefetch 2");
  CHECK(bench.report.resource_counts()["failed"] == 2);
}

TEST_CASE("a batch is neighbours with nothing between them") {
  Bench bench;
  bench.recorder.batching = true;
  bench.probe("a");
  bench.probe("b");
  bench.probe("installer", "require", "Probe[b]");
  bench.probe("c");
  bench.probe("d");
  bench.probe("e", "noop", "true");
  bench.probe("f");
  CHECK(bench.apply() == "prefetch 6, batch ab, a, b, installer, batch cd, c, d, e, f");
}

TEST_CASE("a long chain needs no deep stack, whether or not it closes") {
  constexpr int kLength = 30000;
  Bench bench;
  for (int i = 0; i < kLength; ++i) {
    bench.probe(std::to_string(i), "before", fmt::format("Probe[{}]", (i + 1) % kLength));
  }
  CHECK_THROWS_AS(bench.apply(), Error);
  CHECK(bench.recorder.calls.empty());
  CHECK(bench.report.resource_counts()["failed"] == kLength);
}

TEST_CASE("a range over midnight belongs to the day on which it starts") {
  Bench bench;
  const Resource& night = bench.schedule({{"range", "22:00 - 4"}, {"weekday", "Saturday"}});
  CHECK(schedule_allows(night, 0, local_time("2026-01-31 23:00")));
  CHECK(schedule_allows(night, 0, local_time("2026-02-01 03:00")));
  CHECK_FALSE(schedule_allows(night, 0, local_time("2026-01-31 03:00")));
  CHECK_FALSE(schedule_allows(night, 0, local_time("2026-02-01 23:00")));
  CHECK_THROWS_AS(bench.schedule({{"range", "22 - 24"}}), Error);
}

TEST_CASE("a period goes by distance or by number") {
  Bench bench;
  const time_t before = local_time("2026-01-31 23:00");
  const time_t after = local_time("2026-02-01 01:00");
  CHECK_FALSE(schedule_allows(bench.schedule({{"period", "daily"}}), before, after));
  CHECK(schedule_allows(bench.schedule({{"period", "daily"}, {"repeat", "12"}}), before, after));
  CHECK(schedule_allows(bench.schedule({{"period", "daily"}, {"periodmatch", "number"}}), before, after));
}

}  // namespace bunraku::engine
