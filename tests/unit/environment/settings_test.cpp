#include "environment/settings.h"

#include "environment/ini_file.h"
#include "scratch_directory.h"
#include "support/text.h"

namespace bunraku {
namespace {

Settings settings_from(std::string_view text, RunMode mode = RunMode::User) {
  const ScratchDirectory directory;
  Settings settings(mode);
  settings.set("config", directory.put("puppet.conf", text));
  settings.load_config_file();
  return settings;
}

}  // namespace

TEST_CASE("every default is valid, in both profiles") {
  for (const char* compat : {"7", "8"}) {
    Settings settings;
    settings.set("compat", compat);
    settings.set("certname", "node");
    for (const SettingDefinition& definition : all_settings()) CHECK_NOTHROW(settings.value(definition.name));
  }
}

TEST_CASE("a flag beats the run mode's section, which beats main") {
  const std::string text =
      "server = first\nserver = second\nunheard_of = 1\n[agent]\nserver = agent\n[master]\nserver = old\n";
  CHECK(settings_from(text).string("server") == "first");
  CHECK(settings_from(text, RunMode::Server).string("ca_server") == "old");
  CHECK(settings_from(text + "[server]\nserver = new", RunMode::Server).string("server") == "new");
  Settings agent = settings_from(text, RunMode::Agent);
  CHECK(agent.string("ca_server") == "agent");
  agent.set("server", "flag");
  CHECK(agent.string("ca_server") == "flag");
}

TEST_CASE("values take their setting's type") {
  const Settings settings = settings_from(
      "\xEF\xBB\xBFvardir = \"/v/\"\r\n\tstatedir=${vardir}/../s {owner = service, mode = 750}\r\nnoop = TRUE\r\n"
      "runinterval = 2h\r\nstatettl = unlimited\r\nreports = a, b\r\nserver_list = a:1, b\r\npriority = low");
  CHECK(settings.string("statefile") == "/s/state.yaml");
  CHECK(settings.boolean("noop"));
  CHECK(settings.integer("splaylimit") == 7200);
  CHECK(settings.integer("statettl") == INT64_MAX);
  CHECK(join(settings.list("reports"), "|") == "a|b");
  CHECK(settings.value("server_list").as_array()[0].as_array().size() == 2);
  CHECK(settings.integer("priority") == 10);
}

TEST_CASE("mistakes in settings are named") {
  CHECK(thrown_name([] { settings_from("noop = yes").boolean("noop"); }) == "setting-invalid");
  CHECK(thrown_name([] { settings_from("ca_ttl = 999999999999y").integer("ca_ttl"); }) == "setting-invalid");
  CHECK(thrown_name([] { settings_from("vardir = $statedir").string("vardir"); }) == "setting-cycle");
  CHECK(thrown_name([] { settings_from("vardir = $vardri").string("vardir"); }) == "setting-unknown");
  CHECK(thrown_name([] { settings_from("noop true"); }) == "settings-syntax");
  CHECK(thrown_name([] { settings_from("# a comment\rnoop = true\r"); }) == "settings-line-ends");
}

TEST_CASE("settings are flags") {
  const std::vector<std::string> arguments{"--noop", "--no-report", "--show-diff", "--server",
                                           "a",      "--tags=b=c",  "--no-server"};
  Settings settings;
  size_t position = 0;
  while (settings.take_flag(arguments, position)) continue;
  CHECK(position == 6);
  CHECK((settings.boolean("noop") && !settings.boolean("report") && settings.boolean("show_diff")));
  CHECK(settings.string("server") == "a");
  CHECK(settings.string("tags") == "b=c");
}

TEST_CASE("compat 8 changes defaults, not what is given") {
  const Settings settings = settings_from("compat = 8\nstrict = warning");
  CHECK(settings.boolean("strict_variables"));
  CHECK(!settings.boolean("include_legacy_facts"));
  CHECK(settings.string("strict") == "warning");
  CHECK(settings.puppet_version().starts_with("8."));
}

TEST_CASE("editing a settings file keeps the rest of it") {
  const ScratchDirectory directory;
  const std::string path = directory.put("puppet.conf", "# ours\r\n[main]\r\n  a=1\r\n\r\n[agent]\r\nb = 2\r\nb = 3");
  IniFile file(path);
  file.set("main", "a", "9");
  file.set("main", "c", "4");
  file.set("user", "d", "5");
  CHECK(file.remove("agent", "b") == "b = 2");
  CHECK(thrown_name([&] { file.set("main", "a", "1\n[agent]"); }) == "setting-has-line-break");
  file.save();
  CHECK(read_file(path) == "# ours\r\n[main]\r\n  a=9\r\nc = 4\r\n\r\n[agent]\r\n[user]\r\nd = 5\r\n");
}

}  // namespace bunraku
