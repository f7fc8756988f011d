#include <utility>

#include "agent/agent_state.h"
#include "catalog/wire.h"
#include "doctor/checks.h"
#include "engine/provider_set.h"
#include "engine/run.h"
#include "facts/cloud/cloud_facts.h"
#include "facts/configuration.h"
#include "pipeline/local_files.h"
#include "pipeline/node_context.h"
#include "ruby/agent/extensions.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::doctor {
namespace {

constexpr std::string_view kKeepAgent = "keep Puppet's agent on this machine: it works with bunraku's server";

/// Each with a file that exists while it runs the machine.
constexpr std::pair<std::string_view, const char*> kForeignServiceManagers[] = {{"OpenRC", "/run/openrc/softlevel"},
                                                                                {"runit", "/run/runit.stopit"}};

constexpr std::string_view kPuppetServices[] = {"puppet", "puppet-agent", "puppetserver"};

void check_default_providers(NodeContext& node, Findings& findings) {
  const Environment& environment = node.environment();
  LocalFiles files(environment, node.node_name());
  const auto extensions = ruby::make_extensions(environment);
  engine::Run run(
      {.settings = environment.settings(), .facts = node.facts(), .files = files, .extensions = extensions.get()});
  const engine::Provider* packages =
      static_cast<engine::TypeWithProviders*>(run.find_type("package"))->default_provider();
  if (packages == nullptr || packages->name() == "none") {
    findings.add({Effect::Fails,
                  "provider",
                  "this system's package manager is not supported",
                  {"/etc/os-release"},
                  std::string(kKeepAgent)});
  }
  for (const auto& [manager, marker] : kForeignServiceManagers) {
    if (!is_visible(marker)) continue;
    findings.add({Effect::Fails,
                  "provider",
                  fmt::format("services under {} are not supported", manager),
                  {marker},
                  std::string(kKeepAgent)});
  }
}

void check_cloud(const Settings& settings, const facts::Configuration& configuration, Findings& findings) {
  const facts::Cloud* cloud = facts::cloud_in_firmware(facts::Machine("", &settings));
  if (cloud == nullptr || settings.given("cloud_facts")) return;
  const bool metadata_blocked = configuration.blocks(cloud->group) || configuration.blocks(cloud->fact);
  if (metadata_blocked && (configuration.blocks("cloud") || configuration.blocks("virtualization"))) return;
  findings.add({Effect::Fails,
                "fact",
                fmt::format("this machine is in a cloud, and code that reads {} or cloud would fail", cloud->fact),
                {"/sys/class/dmi/id"},
                "set cloud_facts in puppet.conf: true asks the metadata service, and false leaves those facts undef"});
}

void check_user_data(const Settings& settings, const facts::Configuration& configuration, Findings& findings) {
  const facts::Cloud* cloud = facts::cloud_in_firmware(facts::Machine("", &settings));
  if (cloud == nullptr || cloud->provider != "aws" || settings.given("cloud_user_data")) return;
  if (settings.given("cloud_facts") && !settings.boolean("cloud_facts")) return;
  if (configuration.blocks(cloud->group) || configuration.blocks("ec2_userdata")) return;
  findings.add({Effect::Fails,
                "fact",
                "code that reads ec2_userdata would fail",
                {"/sys/class/dmi/id"},
                "set cloud_user_data in puppet.conf: true reads user data, and false leaves that fact undef"});
}

void check_facts(NodeContext& node, Findings& findings) {
  const facts::Configuration configuration = facts::read_configuration("");
  check_cloud(node.environment().settings(), configuration, findings);
  check_user_data(node.environment().settings(), configuration, findings);
  if (configuration.has_ttls) {
    findings.add({Effect::Lacks,
                  "fact",
                  "ttls is ignored, so every run resolves those facts again",
                  {configuration.path},
                  "have a timer write a slow fact to a file in facts.d"});
  }
}

void check_resource(const Environment& environment, const CatalogResource& resource, const std::string& path,
                    Findings& findings) {
  const auto parameter = [&](std::string_view name) {
    const Value* value = resource.find(name);
    return value != nullptr ? display(*value) : std::string();
  };
  const std::string type = ascii_lower(resource.type.view());
  if (const std::string provider = parameter("provider"); lacks_provider(environment, type, provider)) {
    findings.add({Effect::Fails,
                  "provider",
                  fmt::format("{} needs the provider {}", resource.reference(), provider),
                  {path},
                  std::string(kKeepAgent)});
  }
  const std::string name = resource.find("name") != nullptr ? parameter("name") : resource.title;
  const bool is_started = parameter("ensure") == "running" || parameter("ensure") == "true";
  if (type == "service" && contains(kPuppetServices, without_suffix(name, ".service")) &&
      (is_started || parameter("enable") == "true")) {
    findings.add({Effect::Changes,
                  "puppet-service",
                  fmt::format("{} would start Puppet again, beside bunraku", resource.reference()),
                  {path},
                  "have the code manage bunraku-agent or bunraku-server in its place"});
  }
}

}  // namespace

void check_agent(NodeContext& node, Findings& findings) {
  check_default_providers(node, findings);
  check_facts(node, findings);
  const std::string path = remote::cached_catalog_path(node.environment().settings(), node.node_name()).value_or("");
  findings.attempt("catalog", path, "run the agent once, and doctor as root", [&] {
    if (!is_file(path)) return;
    const Catalog catalog = catalog_from_data(parse_json_or_pson(read_file(path), path), path, &node.loader());
    for (const CatalogResource& resource : catalog.resources)
      check_resource(node.environment(), resource, path, findings);
  });
}

}  // namespace bunraku::doctor
