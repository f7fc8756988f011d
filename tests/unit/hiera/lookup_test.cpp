#include "hiera/lookup.h"

#include <unistd.h>

#include "environment/environment.h"
#include "hiera/explanation.h"
#include "scratch_directory.h"
#include "support/file_stamp.h"
#include "support/text.h"
#include "value/display.h"
#include "value/sensitive.h"

namespace bunraku::hiera {
namespace {

/// An environment of two levels, and a caller whose only function makes values Sensitive.
class Site final : public Caller {
 public:
  Site() {
    settings_.set("confdir", directory.path("conf"));
    settings_.set("codedir", directory.path());
    put("hiera.yaml", "version: 5\nhierarchy:\n- {name: role, path: '%{role}.yaml'}\n- {name: all, path: all.yaml}\n");
    variables.set("role", Value::string("web"));
    environment_.emplace(settings_);
    start_compile();
  }

  std::string put(const std::string& name, std::string_view text) const {
    return directory.put("environments/production/" + name, text);
  }
  void start_compile() { lookup_.emplace(cache_, settings_, *environment_); }
  Value find(std::string_view key, const Request& request = {}) {
    return lookup_->find(key, *this, request).value_or(Value::string("not found"));
  }
  std::string extlookup(std::string_view key, std::string_view first_file = "") {
    return ruby_inspect(lookup_->extlookup(key, first_file, *this).value_or(Value()));
  }

  std::optional<Value> variable(Symbol name) override {
    const Value* value = variables.find(without_prefix(name, "::"));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  std::optional<Value> fact(std::string_view /*name*/) override { return std::nullopt; }
  std::string_view calling_class() override { return ""; }
  std::optional<Value> result_type(std::string_view /*function*/) override { return std::nullopt; }
  Value resolve_type(std::string_view expression) override { return Value::string(expression); }
  Value call_function(std::string_view /*name*/, std::span<const Value> arguments) override {
    return Value::make<Sensitive>(arguments.back());
  }

  ScratchDirectory directory;
  Hash variables;

 private:
  Settings settings_;
  std::optional<Environment> environment_;
  Cache cache_;
  std::optional<Lookup> lookup_;
};

}  // namespace

TEST_CASE("a file is parsed once, and again when it has changed") {
  Site site;
  const auto stamp = FileStamp::of(site.put("data/all.yaml", "k: one"));
  // A file that has only just been written is read again, in case of an edit within the same tick of the clock.
  for (int tries = 0; tries < 300 && stamp->is_recent(); ++tries) usleep(10'000);
  const Value first = site.find("k");
  site.start_compile();
  CHECK(site.find("k").identity() == first.identity());

  site.put("data/all.yaml", "k: two");
  CHECK(site.find("k") == "one");
  site.start_compile();
  CHECK(site.find("k") == "two");

  site.put("data/web.yaml", "k: web");
  site.start_compile();
  CHECK(site.find("k") == "web");
}

TEST_CASE("a HOCON file is parsed again when one that it includes appears or changes") {
  Site site;
  site.put("hiera.yaml", "version: 5\nhierarchy: [{name: all, data_hash: hocon_data, path: all.conf}]\n");
  const std::string part = site.directory.path("environments/production/part.conf");
  const auto stamp = FileStamp::of(site.put("data/all.conf", "k = own\ninclude file(\"" + part + "\")"));
  for (int tries = 0; tries < 300 && stamp->is_recent(); ++tries) usleep(10'000);
  CHECK(site.find("k") == "own");
  for (const char* word : {"one", "two"}) {
    site.put("part.conf", fmt::format("k = {}", word));
    site.start_compile();
    CHECK(site.find("k") == word);
  }
}

TEST_CASE("changing an answer does not change the data") {
  Site site;
  site.put("data/all.yaml", "k: {list: [1]}");
  const Value list = site.find("k").as_hash().get("list");
  REQUIRE_FALSE(list.frozen());
  list.overwrite(Value::array());
  CHECK(display(site.find("k")) == "{list => [1]}");
}

TEST_CASE("a file saved on Windows loses no key, and UTF-16 is refused by name") {
  Site site;
  site.put("data/all.yaml",
           "\xEF\xBB\xBF"
           "first: a\r\nsecond: b\r\n");
  CHECK(site.find("first") == "a");
  CHECK(site.find("second") == "b");
  site.put("data/all.yaml", "\xFF\xFEk");
  site.start_compile();
  CHECK(thrown_name([&] { site.find("first"); }) == "file-is-utf16");
}

TEST_CASE("an explanation has the line of the winner and of what it hides") {
  Site site;
  const std::string high = site.put("data/web.yaml", "other: 1\nk: \"%{lookup('other')}\"");
  const std::string low = site.put("data/all.yaml", "\n\nk: low");
  Explanation explanation;
  CHECK(site.find("k", {.explanation = &explanation}) == "1");
  REQUIRE(explanation.verdicts().size() == 1);
  CHECK(explanation.verdicts().front().candidates.size() == 2);
  CHECK(contains(explanation.to_text(), "wins    " + high + ":2"));
  CHECK(contains(explanation.to_text(), "hidden  " + low + ":3"));

  Explanation merged;
  site.find("k", {.merge = Value::string("unique"), .explanation = &merged});
  CHECK(contains(merged.to_text(), "merged  " + low + ":3"));
}

TEST_CASE("an explanation does not show what becomes Sensitive") {
  Site site;
  site.put("data/all.yaml", "lookup_options: {k: {convert_to: Sensitive}}\nk: 'hunter2%{role}'");
  Explanation explanation;
  CHECK(site.find("k", {.explanation = &explanation}).is(Kind::Sensitive));
  CHECK_FALSE(contains(explanation.to_text(), "hunter2"));
  CHECK_FALSE(contains(display(explanation.to_data()), "hunter2"));
}

TEST_CASE("a Hiera 3 backend written in Ruby is refused by name") {
  Site site;
  site.directory.put("conf/hiera.yaml", ":backends: [yaml, redis]");
  CHECK_THROWS_WITH(site.find("k"), "the Hiera 3 backend 'redis' is not supported");
}

TEST_CASE("extlookup takes the first row of the first file that has the key") {
  Site site;
  site.variables.set("extlookup_datadir", Value::string(site.directory.path("csv")))
      .set("extlookup_precedence", Value::strings({"absent", "%{role}", "common"}))
      .set("indirect", Value::string("%{role}"));
  site.directory.put("csv/web.csv", "port,80\r\nport,81\r\nbare\r\nbare,hidden\r\n\r\nempty,\r\n");
  site.directory.put("csv/common.csv", "port,22\nbare,common\nlist,a, b,\"c,\"\"d\"\"\n\"\nmotd,a %{indirect} server");
  CHECK(site.extlookup("port") == R"("80")");
  CHECK(site.extlookup("port", "common") == R"("22")");
  CHECK(site.extlookup("bare") == R"("common")");
  CHECK(site.extlookup("empty") == R"("")");
  CHECK(site.extlookup("list") == R"(["a", " b", "c,\"d\"\n"])");
  CHECK(site.extlookup("motd") == R"("a web server")");
  CHECK(site.extlookup("nothing") == "nil");

  site.directory.put("csv/stray.csv", "k,a\"b");
  CHECK(thrown_name([&] { site.extlookup("k", "stray"); }) == "csv-syntax");
}

TEST_CASE("extlookup's files serve as a level") {
  Site site;
  site.variables.set("extlookup_datadir", Value::string(site.directory.path("csv")))
      .set("extlookup_precedence", Value::strings({"%{role}", "common"}));
  site.put("hiera.yaml", R"(version: 5
hierarchy:
  - name: CSV
    data_hash: extlookup_data
    mapped_paths: [extlookup_precedence, file, "%{::extlookup_datadir}/%{file}.csv"])");
  site.directory.put("csv/web.csv", "ntp::servers,a,b");
  site.directory.put("csv/common.csv", "ntp::servers,c");
  CHECK(display(site.find("ntp::servers", {.merge = Value::string("unique")})) == "[a, b, c]");
}

}  // namespace bunraku::hiera
