#include "doctor/doctor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "agent/agent_state.h"
#include "doctor/checks.h"
#include "environment/environment_path.h"
#include "environment/profile.h"
#include "environment/puppetserver_files.h"
#include "pipeline/local_files.h"
#include "pipeline/node_context.h"
#include "preview/fleet.h"
#include "ruby/cache.h"
#include "server/configuration.h"
#include "server/confinement/confinement.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/worker_pool.h"

namespace bunraku::doctor {
namespace {

constexpr double kSecondsForOneEnvironment = 300;

/// Loads an environment's Ruby, or with an empty job the agent's plugins. Each job needs a process of its own.
class CodeExamination final : public WorkerPool::Task {
 public:
  /// `server` is null on a machine that has none.
  CodeExamination(const Settings& for_code, const Settings& for_agent, const server::Configuration* server)
      : for_code_(for_code), for_agent_(for_agent), server_(server) {}

  std::string perform(size_t /*team*/, std::string_view job) override {
    preview::quieten_worker();
    ruby::impose_cache(Descriptor());
    Findings findings;
    if (job.empty()) {
      examine_agent(findings);
    } else {
      examine_environment(std::string(job), findings);
    }
    return findings.pack();
  }

 private:
  /// Types ask for facts as they load. The core ones answer, so that no module's fact runs a program.
  static NodeContext::Options with_core_facts(NodeContext::Options options) {
    options.saved_facts = NodeFacts{.facts = Facts::live({.external = false}).all()};
    return options;
  }

  void examine_agent(Findings& findings) const {
    NodeContext node(for_agent_, with_core_facts(NodeContext::remote(for_agent_.string("environment"),
                                                                     for_agent_.string("certname"))));
    const auto compiler = node.make_compiler();
    check_plugins(node, findings);
    check_agent(node, findings);
  }

  void examine_environment(const std::string& name, Findings& findings) const {
    NodeContext::Options options = with_core_facts(
        {.node = for_code_.string("certname"), .environment = name, .code = {.main = MainManifest::none()}});
    // As the server's workers would, and so never as root.
    std::optional<server::Confinement> confinement;
    if (server_ != nullptr) {
      confinement.emplace(*server_, [] {});
      check_server_programs(for_code_, findings);
    }
    NodeContext node(for_code_, std::move(options));
    const auto compiler = node.make_compiler();
    if (node.environment().has_own_profile())
      check_profile(node.environment().settings(), {join_path(node.environment().directory(), "environment.conf")},
                    findings);
    if (server_ != nullptr) check_key_readers(node.environment(), findings);
    check_plugins(node, findings);
    check_hiera(node, findings);
    check_manifests(node.environment(), findings);
    check_report_processors(node.environment(), findings);
  }

  const Settings& for_code_;
  const Settings& for_agent_;
  const server::Configuration* server_;
};

void examine_code(CodeExamination& task, const Settings& settings, const std::vector<std::string>& jobs,
                  Findings& findings) {
  WorkerPool pool(
      task, {.workers = processor_count(), .limits = {.seconds = kSecondsForOneEnvironment}, .jobs_per_worker = 1});
  for (size_t i = 0; i < jobs.size(); ++i) pool.submit(i, jobs[i]);
  while (pool.unfinished() > 0) {
    log::show_progress(fmt::format("Loading the Ruby of {} more", pool.unfinished()));
    const std::optional<WorkerPool::Outcome> outcome = pool.next();
    if (!outcome) continue;
    const std::string& name = jobs[outcome->id];
    const std::string directory = name.empty() ? "" : locate_environment(settings, name);
    findings.attempt("environment", name.empty() ? settings.string("libdir") : directory,
                     "nothing more of it was examined; --verbose shows what it printed", [&] {
                       if (outcome->error) throw Error(*outcome->error);
                       if (outcome->ending != WorkerPool::Ending::Answered)
                         throw Error("crashed", "loading its Ruby {}", outcome->text);
                       findings.add_packed(outcome->text, name, directory);
                     });
  }
  log::show_progress("");
}

/// Nothing if the server would not start.
std::optional<server::Configuration> examine_server(const Settings& settings, Findings& findings) {
  check_puppetserver(settings, findings);
  std::optional<server::Configuration> configuration;
  findings.attempt("server-start", settings.string("config"), "the server does not start until then", [&] {
    configuration.emplace(settings);
    read_mounts(settings, "");
  });
  if (configuration) check_routes(*configuration, findings);
  return configuration;
}

}  // namespace

Diagnosis examine_machine(const Settings& settings, std::vector<std::string> environments) {
  for (const std::string& name : environments) {
    if (!server::environment_exists(settings, name)) throw missing_environment(settings, name);
  }
  Settings for_agent = settings;
  for_agent.use_section("agent");
  Settings for_apply = settings;
  for_apply.use_section("user");
  const auto& puppet = installed_puppet();
  Diagnosis diagnosis{
      .installed = puppet ? release_name(puppet->implementation, puppet->version) : "",
      .profile = settings.compat(),
      .server = !puppetserver_directory(settings).empty() || is_visible(settings.string("cacert")),
      .agent = is_visible(for_agent.string("hostcert")) || is_visible(for_agent.string("libdir")) ||
               is_visible(for_agent.string("lastrunfile")) ||
               is_visible(remote::cached_catalog_path(for_agent, for_agent.string("certname")).value_or("")),
      .environments = environments.empty() ? environment_names(settings) : std::move(environments)};
  if (!diagnosis.server && !diagnosis.agent && diagnosis.environments.empty())
    throw Error("doctor-nothing", "{} belongs to no server or agent: is this run as root?", settings.string("confdir"));

  Findings findings;
  check_settings(settings, findings);
  const auto configuration = diagnosis.server ? examine_server(settings, findings) : std::nullopt;
  CodeExamination task(diagnosis.server || !diagnosis.agent ? settings : for_apply, for_agent,
                       configuration ? &*configuration : nullptr);
  std::vector<std::string> jobs = diagnosis.environments;
  if (diagnosis.agent) jobs.emplace_back();
  examine_code(task, settings, jobs, findings);
  diagnosis.findings = findings.sorted();
  return diagnosis;
}

}  // namespace bunraku::doctor
