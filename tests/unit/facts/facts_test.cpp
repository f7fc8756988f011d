#include "facts/facts.h"

#include "facts/custom_index.h"
#include "scratch_directory.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// Stands in for Ruby: each fact has one resolution.
class PretendCustomFacts final : public CustomFacts {
 public:
  void load(const std::vector<std::string>& /*files*/, Facts& /*facts*/) override { ++loads; }
  std::vector<std::string> names() override {
    std::vector<std::string> all;
    for (const auto& [name, weight] : weights) all.push_back(name);
    return all;
  }
  Value resolve(std::string_view name, int64_t least_weight) override {
    const int64_t weight = weights.find(name)->second;
    return weight >= least_weight ? Value::string("custom") : Value();
  }

  StringMap<int64_t> weights;
  int loads = 0;
};

struct LiveSources : ScratchDirectory {
  Facts gather(std::string_view configuration = "") {
    return Facts::live({.custom_directories = {path("lib/facter")},
                        .custom = &custom,
                        .external_directories = {path("one"), path("two")},
                        .default_external_directories = false,
                        .config_file = put("facter.conf", configuration)});
  }

  bool may_define(std::string_view ruby, std::string_view name) const {
    put("lib/facter/a.rb", ruby);
    return facts::CustomFactIndex({path("lib/facter")}).may_define(name);
  }

  PretendCustomFacts custom;
};

}  // namespace

TEST_CASE_FIXTURE(LiveSources, "Ruby loads only for a fact that some file may define") {
  put("lib/facter/a.rb", "Facter.add(:role) { setcode { 'web' } }");
  custom.weights = {{"role", 0}};
  Facts facts = gather();
  CHECK(facts.find("kernel")->as_string() == "Linux");
  CHECK(facts.find("absent") == nullptr);
  CHECK(custom.loads == 0);
  CHECK(facts.query("ROLE").as_string() == "custom");
  CHECK(custom.loads == 1);
}

TEST_CASE_FIXTURE(LiveSources, "the index of fact files errs towards loading them") {
  for (const char* plain : {"Facter.add(:one) {}", "Facter.add 'One' do", "Facter.add(\"one\", type: :aggregate)",
                            "require 'json'\n# Facter.add(name)\nFacter.define_fact(:'one')"}) {
    CHECK(may_define(plain, "one"));
    CHECK(!may_define(plain, "os"));
  }
  CHECK(may_define("Facter.add(\"disk_#{name}\")", "disk_sda"));
  CHECK(!may_define("Facter.add('disk_' + name)", "os"));
  for (const char* opaque : {"Facter.add(name)", "Facter.add('%s' % name)", "Facter.add('a,os'.split(',').last)",
                             "define_them", "Facter.add(:one)\nrequire path", "Facter.add(:one)\nload 'more.rb'"}) {
    CHECK(may_define(opaque, "os"));
  }
  put("lib/shared/more.rb", "require_relative 'more'\nFacter.add(:two)");
  CHECK(may_define("require 'shared/more'", "two"));
  CHECK(!may_define("require_relative '../shared/more'", "os"));
}

TEST_CASE_FIXTURE(LiveSources, "the heaviest source of a fact wins") {
  put("lib/facter/a.rb", "Facter.add(name)");
  custom.weights = {{"kernel", 0}, {"timezone", 1}, {"light", 10'000}, {"heavy", 10'001}};
  put("one/a.txt", "light=a\r\nheavy=a\r\nfile=a\r\nPath=a\r\nvariable=a");
  put("one/b.json", R"({"file": "b", "directory": "one", "light": null})");
  put("one/z.txt", "file=misread\rother=1\r");
  put("two/c.yaml", "directory: two");
  setenv("FACTER_Variable", "given", 1);
  Facts facts = gather();
  unsetenv("FACTER_Variable");
  std::string values;
  for (const char* name : {"kernel", "timezone", "light", "heavy", "file", "directory", "path", "variable"}) {
    values += display(facts.query(name)) + " ";
  }
  CHECK(values == "Linux custom a custom b one a given ");
}

TEST_CASE_FIXTURE(LiveSources, "legacy facts can be hidden from manifests and not from Facter.value") {
  Facts facts = gather();
  facts.show_legacy(false);
  CHECK(facts.find("hardwaremodel") == nullptr);
  CHECK(facts.query("hardwaremodel").as_string() == facts.query("os.hardware").as_string());
}

TEST_CASE_FIXTURE(LiveSources, "the blocklist takes facts, parts, groups and files") {
  put("one/a.txt", "a=1");
  Facts facts = gather(R"(facts { blocklist = [memory, "os.hardware", "file system", "a.txt", mine] }
                          fact-groups { mine = [timezone] })");
  for (const char* name : {"memory", "memorysize", "os.hardware", "filesystems", "a", "timezone"})
    CHECK(facts.query(name).is_undef());
  CHECK(facts.query("os.architecture").is_string());
}

TEST_CASE("facts are read from Facter's and Puppet's files") {
  const ScratchDirectory directory;
  Facts plain = Facts::from_file(directory.put("plain", R"({"name": "x", "disks": [{"size": null}]})"));
  CHECK(plain.query("disks.0.size").as_string().empty());
  CHECK(plain.all().frozen());
  Facts saved = Facts::from_file(
      directory.put("a.yaml", "--- !ruby/object:Puppet::Node::Facts\nname: web\nvalues:\n  Role: db\n"));
  CHECK(saved.node_name() == "web");
  CHECK(display(saved.all()) == "{Role => db}");
  CHECK(thrown_name([&] { Facts::from_file(directory.put("list.json", "[]")); }) == "facts-not-a-hash");
}

}  // namespace bunraku
