#include "specs/example_compiler.h"

#include "compiler/deferred.h"
#include "compiler/finishing.h"
#include "engine/late_parameters.h"
#include "ruby/context.h"
#include "support/ranges.h"

namespace bunraku::specs {
namespace {

bool is_real(const Declaration& declaration) { return !declaration.is_virtual; }
bool is_exported(const Declaration& declaration) { return declaration.exported; }

std::vector<std::optional<ResourceId>> ids_in_catalog(const ResourceTable& table, bool (*wanted)(const Declaration&)) {
  uint32_t next = 0;
  return vector_of<std::optional<ResourceId>>(table.all(), [&](const auto& declaration) {
    return wanted(*declaration) ? std::optional(static_cast<ResourceId>(next++)) : std::nullopt;
  });
}

}  // namespace

NodeRequest ExampleCompile::request_for(LoadedEnvironment& code, const ExampleNode& node) {
  return {.role = Role::Spec,
          .node = node.name,
          .environment = code.environment().name(),
          .facts = &facts_,
          .trusted = node.trusted,
          .classification = Classification{.parameters = node.parameters}};
}

void ExampleCompile::prepare(LoadedEnvironment& code, const ExampleNode& node) {
  compiler_ = prepare_node(code, request_for(code, node));
}

void ExampleCompile::compile(LoadedEnvironment& code, const ExampleNode& node) {
  NodeRequest request = request_for(code, node);
  // Under rspec-puppet the node is its own server.
  for (const auto& [name, fact] :
       {std::pair("servername", "networking.fqdn"), std::pair("serverip", "networking.ip")}) {
    if (Value value = facts_.query(fact); !value.is_undef()) request.server_facts.set(name, std::move(value));
  }
  auto result = compile_node(code.environment().settings(), std::move(request), [&]() -> auto& { return code; });
  compiler_ = std::move(std::get<CompiledNode>(result).compiler);
  catalog_ = std::move(std::get<CompiledNode>(result).catalog);
  index_resources();
  resolve_deferred_values(catalog_);
  resolve_deferred_values(exports_);
}

void ExampleCompile::refresh() {
  validation_.reset();
  catalog_ = catalog_of(compiler_->resources(), is_real);
  index_resources();
}

void ExampleCompile::index_resources() {
  exports_ = catalog_of(compiler_->resources(), is_exported);
  ids_ = ids_in_catalog(compiler_->resources(), is_real);
  export_ids_ = ids_in_catalog(compiler_->resources(), is_exported);
}

void ExampleCompile::resolve_deferred_values(Catalog& catalog) {
  for (CatalogResource& resource : catalog.resources) {
    for (CatalogParameter& parameter : resource.parameters) {
      if (!engine::holds_deferred(parameter.value)) continue;
      parameter.value =
          located_at(resource.location, [&] { return resolve_deferred(parameter.value, compiler_->top_scope()); });
    }
  }
}

std::optional<ResourceId> ExampleCompile::find(std::string_view type, std::string_view title, bool exported) const {
  const Declaration* found = compiler_->resources().find(type, title);
  const auto& ids = exported ? export_ids_ : ids_;
  return found != nullptr && found->position < ids.size() ? ids[found->position] : std::nullopt;
}

Validation& ExampleCompile::validation(bool windows) {
  if (!validation_) validation_ = std::make_unique<Validation>(*compiler_, catalog_, windows);
  return *validation_;
}

bool ExampleCompiler::configure(const Setup& setup) {
  Settings settings = base_;
  for (const auto& [name, text] : setup.settings) settings.set(name.as_string(), text.as_string());
  settings.set("modulepath", setup.module_path);
  settings.set("environment", setup.environment);
  // With no directories of environments, any name will do.
  settings.set("environmentpath", "");
  settings.check_flags();
  // Of the settings, these two decide what is parsed, and how.
  const std::string key = fmt::format("{}\n{}\n{}\n{}", setup.environment, setup.module_path, settings.string("strict"),
                                      settings.string("vendormoduledir"));
  current_.reset();
  Code& code = *find_or_make(codes_, key, [] { return std::make_unique<Code>(); });
  code.settings = std::move(settings);
  if (!code.loaded)
    code.loaded.emplace(code.settings, setup.environment, LoadedEnvironment::Options{.under_test = true});
  code.loaded->environment().replace_hiera_configs(setup.hiera_configs);
  ruby::use_environment(code.loaded->environment());
  const bool switched = std::exchange(code_, &code) != &code;
  rest();
  return switched;
}

LoadedEnvironment& ExampleCompiler::start(Facts facts, MainManifest main) {
  current_.reset();
  code_->loaded->set_main(std::move(main));
  current_ = std::make_unique<ExampleCompile>(std::move(facts));
  return *code_->loaded;
}

void ExampleCompiler::compile(std::string code, const ExampleNode& node) {
  // No agent has sent these, so a fact that is nil stays undef.
  Facts facts;
  for (const auto& [name, value] : facts_) facts.set(name.as_string(), value);
  LoadedEnvironment& loaded = start(std::move(facts), MainManifest::of(std::move(code)));
  current_->compile(loaded, node);
}

void ExampleCompiler::rest() {
  LoadedEnvironment& loaded =
      start(Facts::live({.external = false, .settings = &code_->settings}), MainManifest::none());
  current_->prepare(loaded, {.name = "localhost"});
}

}  // namespace bunraku::specs
