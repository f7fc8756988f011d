// `rspec`: a module's or control repository's rspec-puppet suite.

#include "cli/command.h"
#include "deploy/fixtures.h"
#include "deploy/fixtures_file.h"
#include "environment/environment_path.h"
#include "specs/suite.h"
#include "specs/watch.h"
#include "support/files.h"
#include "support/worker_pool.h"

namespace bunraku::cli {
namespace {

constexpr Flag kRspecFlags[] = {
    {"compat", "VERSION", "The profile: 7, 8 or 9. By default that of environment.conf, or else 8"},
    {"forge", "URL", "Fetch fixtures from this Forge"},
    {"update-fixtures", "", "Move fixtures on to the newest versions that their entries allow"},
    {"jobs", "N", "Run this many top-level groups at once; by default one for each processor"},
    {"watch", "", "After each edit, run the files that it can reach again"},
};

/// Not the machine's, so that a suite has the same verdicts wherever it runs.
std::string profile_for_specs(const Invocation& invocation) {
  if (const std::optional<std::string> given = invocation.value("compat")) return *given;
  const std::string own = environment_conf_value(absolute_path("."), "compat");
  return own.empty() ? "8" : own;
}

specs::Suite prepare_suite(const Invocation& invocation, bool update_fixtures) {
  specs::Suite suite{.settings = invocation.settings, .arguments = invocation.words, .jobs = processor_count()};
  // A spec sees nothing of how this machine is set up, but for where compiled Ruby is kept.
  suite.settings.set("ruby_cache", suite.settings.string("ruby_cache"));
  suite.settings.set("compat", profile_for_specs(invocation));
  // As under the gem, a list of fixtures is the whole list.
  if (!find_fixtures_file(absolute_path(".")).empty()) suite.settings.set("vendormoduledir", "/dev/null");
  if (invocation.has("jobs")) suite.jobs = invocation.jobs();
  if (const auto forge = invocation.value("forge")) suite.settings.set("module_repository", *forge);
  suite.module_path = prepare_fixtures(suite.settings, ".", update_fixtures);
  suite.is_control_repository = is_control_repository(absolute_path("."));
  return suite;
}

int run_rspec(Invocation& invocation) {
  const specs::Suite suite = prepare_suite(invocation, invocation.has("update-fixtures"));
  if (invocation.has("watch")) specs::watch_suite([&] { return prepare_suite(invocation, false); });
  return finish(specs::run_suite(suite));
}

}  // namespace

constexpr Command kRspecCommand{
    .name = "rspec",
    .summary = "Run the rspec-puppet suite of a module or control repository",
    .usage = "rspec [FLAG...] [RSPEC ARGUMENT...]",
    .example = "rspec\nrspec spec/classes/init_spec.rb:12 --format documentation\nrspec --watch",
    .flags = kRspecFlags,
    .run = run_rspec,
    .uses_settings = false,
    .passes_flags_on = true,
};

}  // namespace bunraku::cli
