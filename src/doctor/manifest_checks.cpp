#include <algorithm>

#include "catalog/core_types.h"
#include "compiler/loading/code_cache.h"
#include "doctor/checks.h"
#include "environment/environment.h"
#include "environment/installed_puppet.h"
#include "environment/library_files.h"
#include "facts/cloud/cloud_facts.h"
#include "preview/check/site.h"
#include "support/files.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/walk.h"

namespace bunraku::doctor {
namespace {

constexpr std::string_view kAgentsOnly = "this holds for nodes that run bunraku's agent or apply";

std::string_view written_string(const ast::Node& node) {
  const Value* value = ast::literal_string(node);
  return value != nullptr ? value->as_string() : "";
}

/// In lower case. Empty if it is computed.
std::string_view type_name(const ast::Node& type) {
  const auto* reference = type.get_if<ast::TypeReference>();
  return reference != nullptr ? reference->key.view() : written_string(type);
}

/// The fact that `$facts['name']` or `$::name` reads.
std::string_view fact_read_by(const ast::Node& node) {
  if (const auto* variable = node.get_if<ast::Variable>(); variable != nullptr && variable->absolute)
    return variable->class_part.view().empty() ? variable->last_part.view() : "";
  const auto* access = node.get_if<ast::Access>();
  const auto* receiver =
      access != nullptr && !access->keys.empty() ? access->receiver->get_if<ast::Variable>() : nullptr;
  return receiver != nullptr && receiver->last_part == "facts" ? written_string(*access->keys.front()) : "";
}

std::string_view cloud_setting_for(std::string_view fact) {
  return fact == "ec2_userdata" ? "cloud_user_data" : "cloud_facts";
}

class ManifestSearch {
 public:
  ManifestSearch(const Environment& environment, Findings& findings) : environment_(environment), findings_(findings) {}

  void visit(const ast::Node& node) {
    check_stack();
    if (const auto* resource = node.get_if<ast::Resource>()) {
      check_bundled_type(*resource->type);
      for (const ast::ResourceBody& body : resource->bodies) check_provider(*resource->type, body.attributes);
    } else if (const auto* defaults = node.get_if<ast::ResourceDefaults>()) {
      check_provider(*defaults->type, defaults->attributes);
    } else if (const std::string_view fact = fact_read_by(node); needs_cloud_setting(fact)) {
      findings_.add({Effect::Fails, "fact", fmt::format("in a cloud, reading the fact {} would fail", fact),
                     file_line(node.location),
                     fmt::format("{}: set {} on them, and here", kAgentsOnly, cloud_setting_for(fact))});
    }
    ast::each_child(node, [&](const ast::Node& child) { visit(child); });
  }

 private:
  bool needs_cloud_setting(std::string_view fact) const {
    return contains(facts::cloud_fact_names(), fact) && !environment_.settings().given(cloud_setting_for(fact));
  }

  void check_bundled_type(const ast::Node& type) {
    const auto& puppet = installed_puppet();
    if (!puppet || !is_directory(puppet->vendor_modules)) return;
    const std::optional<std::string> path = find_plugin(environment_, "puppet/type", type_name(type));
    if (!path || !is_within(*path, puppet->vendor_modules)) return;
    if (is_file(library_path("vendor_modules") + path->substr(puppet->vendor_modules.size()))) return;
    findings_.add({Effect::Lacks, "bundled-type",
                   fmt::format("the type {} would go with Puppet's package", type_name(type)), file_line(type.location),
                   "add its module to the environment before you remove that package"});
  }

  void check_provider(const ast::Node& type, ast::Attributes attributes) {
    for (const ast::Attribute& attribute : attributes) {
      const std::string_view provider = written_string(*attribute.value);
      if (attribute.name != "provider" || !lacks_provider(environment_, type_name(type), provider)) continue;
      findings_.add({Effect::Fails, "provider", fmt::format("there is no {} provider {}", type_name(type), provider),
                     file_line(attribute.location), fmt::format("{}: keep Puppet's agent on them", kAgentsOnly)});
    }
  }

  const Environment& environment_;
  Findings& findings_;
};

}  // namespace

bool lacks_provider(const Environment& environment, std::string_view type, std::string_view provider) {
  const CoreType* core = find_core_type(type);
  if (core == nullptr || provider.empty() || !has_word(core->foreign_providers, provider)) return false;
  return !find_plugin(environment, fmt::format("puppet/provider/{}", type), provider);
}

// A published module has branches for every system, so only the catalog on an agent can tell what it needs.
void check_manifests(const Environment& environment, Findings& findings) {
  std::vector<std::string> files = environment.manifest_files();
  for (const Module* module : environment.modules()) {
    if (preview::looks_published(*module)) continue;
    for (std::string& file : preview::files_ending(module->path() + "/manifests", {".pp"}))
      files.push_back(std::move(file));
  }
  const ast::ParseOptions options = parse_options_for(environment);
  for (const std::string& path : files) {
    findings.attempt("manifest", path, "a node that needs this file does not compile",
                     [&] { ManifestSearch(environment, findings).visit(*ast::parse_file(path, options).body); });
  }
}

}  // namespace bunraku::doctor
