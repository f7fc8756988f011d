#include "pipeline/loaded_environment.h"

#include "environment/settings.h"
#include "ruby/host.h"
#include "support/files.h"

namespace bunraku {

LoadedEnvironment::LoadedEnvironment(const Settings& settings, std::string_view environment, const Options& options)
    : environment_(settings, environment, options.version) {
  if (!options.manifest.empty()) environment_.set_manifest(absolute_path(options.manifest));
  ruby_ = make_ruby_host(environment_);
  loader_ = std::make_unique<Loader>(environment_, *ruby_);
  // As in Puppet, the setting `code` beats any manifest.
  const std::string code = options.code.value_or(settings.string("code"));
  if (options.code || !code.empty()) loader_->set_main_code(code);
}

LoadedEnvironment::~LoadedEnvironment() = default;

Catalog LoadedEnvironment::compile(NodeData node) { return Compiler(*loader_, std::move(node)).compile(); }

NodeData classified_node(const Settings& settings, std::string name, Facts& facts,
                         const Classification& classification) {
  NodeData node{.name = std::move(name),
                .facts = &facts,
                .parameters = classification.parameters,
                .keys = classification.keys,
                .inventory_node = classification.inventory_node,
                .unlisted = classification.unlisted};
  for (const auto& [class_name, parameters] : classification.classes) node.classes.set(class_name, parameters);
  node.server_facts.set("serverversion", Value::string(settings.puppet_version()));
  return node;
}

}  // namespace bunraku
