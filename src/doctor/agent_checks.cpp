#include <utility>

#include "agent/agent_state.h"
#include "catalog/wire.h"
#include "doctor/checks.h"
#include "engine/provider_set.h"
#include "engine/run.h"
#include "facts/configuration.h"
#include "pipeline/local_files.h"
#include "pipeline/node_context.h"
#include "ruby/agent/extensions.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"
#include "value/json.h"

namespace bunraku::doctor {
namespace {

constexpr std::string_view kKeepAgent = "keep Puppet's agent on this machine: it works with bunraku's server";

struct Cloud {
  std::string_view pattern;  ///< Of the firmware's names.
  std::string_view group;    ///< In Facter's blocklist.
  std::string_view facts;
};

constexpr Cloud kClouds[] = {
    {"(?i)amazon|openstack", "EC2", "ec2_metadata, ec2_userdata and cloud"},
    {"Google", "gce", "gce and cloud"},
    {"7783-7084-3265-9085-8269-3286-77", "az_metadata", "az_metadata and cloud"},
};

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

void check_facts(NodeContext& node, Findings& findings) {
  const facts::Configuration configuration = facts::read_configuration("");
  const std::string firmware = utf8::scrub(display(node.facts().query("dmi")));
  for (const auto& [pattern, group, names] : kClouds) {
    if (!Regex::get(pattern).matches(firmware) || configuration.blocks(group)) continue;
    findings.add({Effect::Changes,
                  "fact",
                  fmt::format("the facts {} would be absent", names),
                  {"/sys/class/dmi/id"},
                  fmt::format("supply what the code reads as external facts, or else add {} to the blocklist in "
                              "facter.conf to see that it reads none",
                              group)});
  }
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
