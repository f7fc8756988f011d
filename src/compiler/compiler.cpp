#include "compiler/compiler.h"

#include "catalog/schema.h"
#include "compiler/collectors.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/finishing.h"
#include "compiler/loading/definition_loader.h"
#include "compiler/names.h"
#include "compiler/node_variables.h"
#include "compiler/puppet_wording.h"
#include "compiler/relationships.h"
#include "compiler/ruby_host.h"
#include "environment/environment.h"
#include "environment/tree_pin.h"
#include "facts/facts.h"
#include "hiera/decrypted_text.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// A body that runs long after its declaration has no callers on the stack to say how it came about.
void note_declarers(Error& error, const Declaration& resource) {
  for (const Scope* scope = resource.scope; !scope->is_top(); scope = scope->resource().scope) {
    error.note(fmt::format("in {}", scope->resource().reference()), scope->resource().cause);
  }
}

std::string describe_domain_miss(const Definition& definition, std::string_view name) {
  const std::string written =
      definition.pattern.is_undef() ? fmt::format("'{}'", definition.name) : display(definition.pattern);
  return fmt::format("node {} misses '{}' only by the domain; a definition must match the whole certname", written,
                     name);
}

/// For a node that no definition names. Throws Error if there is no default.
DefinitionLoader::NodeMatch default_node(const DefinitionLoader& definitions, const std::string& name) {
  const Definition* near = definitions.find_node_but_for_domain(name);
  DefinitionLoader::NodeMatch match = definitions.find_node("default");
  if (match.node != nullptr) {
    if (near != nullptr && near != match.node)
      log::warning("using the default node: " + describe_domain_miss(*near, name), near->location);
    return match;
  }
  Error error("no-node-definition", "Could not find node statement with name 'default' or '{}'", name);
  if (near == nullptr) near = definitions.find_node_in_other_domain(name);
  if (near != nullptr) throw error.note(describe_domain_miss(*near, name), near->location);
  throw error.note("add a definition for it, or `node default { }`");
}

}  // namespace

Compiler::Compiler(Loader& loader, NodeData node)
    : loader_(loader),
      node_(std::move(node)),
      strictness_(ast::strictness_named(settings().string("strict"))),
      node_variables_(std::make_unique<NodeVariables>(node_, environment())),
      hiera_(std::make_unique<hiera::Lookup>(loader.hiera_cache(), settings(), environment())),
      collectors_(std::make_unique<Collectors>(*this)),
      overrides_(std::make_unique<Overrides>(*this)),
      relationships_(std::make_unique<Relationships>()) {
  for (const NodeKey& key : node_.keys) hiera_->give_key(key.name, key.value, key.location);
  add_built_in_resources();
  loader_.definitions().set_top_scope(&top_scope());
  loader_.ruby().begin_compile(*this);
}

Compiler::~Compiler() {
  // Ending compares each container that is still held with its twin in Ruby, which is wasted on those of variables.
  for (const auto& scope : scopes_) scope->frame().variables = {};
  loader_.ruby().end_compile();
  loader_.definitions().set_top_scope(nullptr);
}

const Settings& Compiler::settings() const { return environment().settings(); }

const Value* Compiler::fact(std::string_view name) const { return node_.facts->read(name); }

void Compiler::warn_of_legacy_fact(const std::string& message, Location location) const {
  if (strictness() == ast::Strictness::Off || contains(settings().list("disable_warnings"), "undefined_variables"))
    return;
  log::warning_once(message + location.describe(), message, location);
}

std::optional<std::string> Compiler::hint_for_legacy_fact(std::string_view name, FactSyntax syntax) const {
  return legacy_fact_hint(name, syntax, settings(), [&](std::string_view other) { return fact(other) != nullptr; });
}

void Compiler::complain(const Error& problem) const {
  if (strictness_ == ast::Strictness::Error) throw Error(problem);
  if (strictness_ == ast::Strictness::Warning)
    log::warning_once(problem.summary(), problem.message(), problem.location());
}

Scope* Compiler::class_scope(Symbol name) const { return value_or_empty(class_scopes_, name); }

void Compiler::add_built_in_resources() {
  const DefinitionLoader& definitions = loader_.definitions();
  const auto add_one = [&](const ResourceSpec& spec, const std::string& title) -> Declaration& {
    Declaration& resource = resources_.add(std::make_unique<Declaration>(spec, title));
    resource.source = &definitions.main();
    resource.tags.add(spec.name.view());
    resource.evaluated = spec.schema == nullptr;
    return resource;
  };
  Declaration& stage = add_one({names().stage_type, find_core_schema("stage")}, "main");
  Declaration& settings = add_one({names().class_type, nullptr, &definitions.settings()}, "Settings");
  Declaration& main = add_one({names().class_type, nullptr, &definitions.main()}, "main");
  Scope* top = scopes_.emplace_back(std::make_unique<Scope>(*this, nullptr, definitions.main(), main)).get();
  stage.scope = settings.scope = main.scope = top;
  stage.kind = ResourceKind::CompilableType;
  stage.members = {&settings, &main};
  settings.tags.add(names().settings.view());
  class_scopes_[names().settings] =
      scopes_.emplace_back(std::make_unique<Scope>(*this, top, definitions.settings(), settings)).get();

  for (const auto& entry : node_.classes) list_class(display(entry.key));
  list_class(names().settings);
}

Catalog Compiler::compile() {
  const TreePin& pin = loader_.environment().pin();
  try {
    evaluate_main();
    evaluate_node_definition();
    evaluate_classifier_classes();
    evaluate_until_done();
    Catalog catalog = finish_catalog(*this);
    pin.verify();
    return catalog;
  } catch (Error& error) {
    // A mix of old and new code can fail in any way.
    pin.verify();
    wording::leave_compile(error);
    // The error goes into logs, and by way of the node's report into the store.
    const std::vector<hiera::Decrypted>& decrypted = hiera_->decryptor().decrypted();
    if (decrypted.empty()) throw;
    throw hiera::without_decrypted_text(error, decrypted);
  }
}

void Compiler::evaluate_main() {
  loader_.definitions().load_main();
  bind_resource(top_scope().resource(), top_scope());
  run_bodies(top_scope());
}

void Compiler::evaluate_node_definition() {
  const DefinitionLoader& definitions = loader_.definitions();
  if (node_.unlisted && definitions.find_node(node_.name).node == nullptr) {
    throw Error(errors::kNodeNotFound, "the inventory has no node '{}', and no node definition names it", node_.name)
        .note(fmt::format("add the file nodes/{}.yml to the inventory", node_.name));
  }
  if (!definitions.has_nodes()) return;
  DefinitionLoader::NodeMatch match = definitions.find_node(node_.name);
  if (match.node == nullptr) match = default_node(definitions, node_.name);
  auto resource =
      make_declaration(top_scope(), {names().node_type, nullptr, match.node}, Value::string(match.node->name), {});
  resource->cause = match.node->location;
  tags_.merge(resource->tags);
  evaluate_body(add(std::move(resource)), match.groups);
}

void Compiler::evaluate_classifier_classes() {
  const auto has_parameters = [](const Value& parameters) {
    return parameters.is_hash() && !parameters.as_hash().empty();
  };
  // Those with parameters go first, so that no other class includes them without.
  for (const auto& [name, parameters] : node_.classes) {
    if (!has_parameters(parameters)) continue;
    const Definition& definition = loader_.require_class(display(name));
    AttributeValues attributes;
    for (const auto& [key, value] : parameters.as_hash())
      attributes.push_back({attribute_name(key), value.fresh_copy(), &definition});
    add_class(make_declaration(node_scope(), {names().class_type, nullptr, &definition},
                               Value::string(class_title(definition.name)), attributes));
  }
  for (const auto& [name, parameters] : node_.classes) {
    if (!has_parameters(parameters)) ensure_class(node_scope(), loader_.require_class(display(name)), {});
  }
}

void Compiler::evaluate_until_done() {
  constexpr int kMostRounds = 1000;
  for (int round = 0; round <= kMostRounds; ++round) {
    const bool collected = collectors_->collect();
    if (!evaluate_pending_instances() && !collected) return;
  }
  const Declaration& last = *resources_.all().back();
  throw Error("endless-declarations", "defined types are still declaring each other after {} rounds", kMostRounds)
      .at(last.cause)
      .note(fmt::format("the latest resource is {}", last.reference()));
}

bool Compiler::evaluate_pending_instances() {
  // What this round declares waits for the next, so that collectors see it first.
  std::vector<Declaration*> ready;
  std::erase_if(pending_instances_, [&](Declaration* resource) {
    if (!resource->evaluated && !resource->is_virtual) ready.push_back(resource);
    return !resource->is_virtual;
  });
  for (Declaration* resource : ready) {
    try {
      evaluate_body(*resource);
    } catch (Error& error) {
      note_declarers(error, *resource);
      wording::leave_defined_type(error, resource->location);
      throw;
    }
  }
  return !ready.empty();
}

}  // namespace bunraku
