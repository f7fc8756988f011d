// The part of Compiler that puts resources and classes in the catalog and runs their bodies.

#include "compiler/compiler.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "compiler/wording/messages.h"
#include "support/error.h"
#include "support/input_log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

/// `node` is as `wording::class_not_found` takes it.
const Definition& class_to_declare(Loader& loader, std::string_view name, std::string_view node) {
  if (const Definition* definition = loader.find_class(name)) return *definition;
  try {
    return loader.require_class(name);
  } catch (Error& error) {
    if (uses_puppet_wording()) attach_exception(error, wording::class_not_found(name, node));
    throw;
  }
}

}  // namespace

Declaration& Compiler::declare(Scope& scope, const Request& request, const Value& title) {
  const bool is_class = canonical_name(request.type) == "class";
  if (is_class && request.is_virtual) throw Error("class-is-virtual", "a class cannot be virtual or exported");
  const ResourceSpec spec =
      is_class ? ResourceSpec{names().class_type, nullptr, &class_to_declare(loader_, ruby_to_s(title), "")}
               : loader_.require_resource_type(request.type);
  auto resource = make_declaration(scope, spec, is_class ? Value::string(class_title(spec.definition->name)) : title,
                                   request.attributes);
  resource->location = resource->cause = request.location;
  resource->is_virtual = request.is_virtual;
  resource->exported = request.exported;
  if (!is_class) {
    resource->kind = spec.schema != nullptr ? ResourceKind::CompilableType : ResourceKind::DefinedType;
    return add(std::move(resource));
  }
  resource->kind = ResourceKind::Class;
  Declaration& added = add_class(std::move(resource));
  evaluate_body(added);
  return added;
}

std::vector<Declaration*> Compiler::include(Scope& scope, const std::vector<std::string>& names, Location location) {
  const auto definitions = vector_of<const Definition*>(
      names, [&](const std::string& name) { return &class_to_declare(loader_, name, node_.name); });
  auto classes =
      vector_of<Declaration*>(definitions, [&](const Definition* one) { return &ensure_class(scope, *one, location); });
  for (Declaration* resource : classes) {
    if (node_.provenance != nullptr) node_.provenance->class_included(*resource, scope.resource(), location);
    evaluate_body(*resource);
  }
  return classes;
}

Declaration& Compiler::add(std::unique_ptr<Declaration> resource) {
  Declaration& added = resources_.add(std::move(resource));
  if (added.definition() != nullptr) pending_instances_.push_back(&added);
  if (added.is_class()) return added;
  if (added.get(names().stage).truthy()) {
    throw Error("stage-on-resource", "only a class can have a 'stage', not {}", added.reference()).at(added.location);
  }
  if (added.type() != names().stage_type) added.scope->resource().members.push_back(&added);
  return added;
}

Declaration& Compiler::add_class(std::unique_ptr<Declaration> resource) {
  // The ancestors come first in the catalog, the eldest foremost.
  std::vector<const Definition*> ancestors;
  for (const Definition* child = resource->definition(); !child->parent.empty(); child = ancestors.back()) {
    const Definition* parent = &parent_of(*child);
    if (contains(ancestors, parent)) {
      throw Error("inheritance-loop", "the class {} inherits itself", parent->name).at(parent->location);
    }
    ancestors.push_back(parent);
  }
  if (!ancestors.empty()) ensure_class(*resource->scope, *ancestors.front(), resource->cause);
  tags_.merge(resource->tags);
  return add(std::move(resource));
}

Declaration& Compiler::ensure_class(Scope& scope, const Definition& definition, Location location) {
  if (const Scope* evaluated = class_scope(definition.name)) return evaluated->resource();
  if (Declaration* declared = resources_.find(names().class_type, definition.name)) return *declared;
  auto resource = make_declaration(scope, {names().class_type, nullptr, &definition},
                                   Value::string(class_title(definition.name)), {});
  resource->source = &definition;
  resource->cause = location;
  return add_class(std::move(resource));
}

const Definition& Compiler::parent_of(const Definition& definition) {
  try {
    return loader_.require_class(definition.parent);
  } catch (Error& error) {
    error.at(definition.location).note(fmt::format("{} inherits it", definition.name));
    throw;
  }
}

void Compiler::evaluate_body(Declaration& resource, const Value& match) {
  if (resource.evaluated) return;
  check_stack();
  const InputLog::ForRuby for_catalog(false);
  resource.evaluated = true;
  resource.tags.merge(resource.scope->resource().tags);
  Scope& scope = open_scope(resource);
  if (node_.provenance != nullptr) node_.provenance->body_begins(resource);
  try {
    bind_resource(resource, scope);
    if (resource.is_class()) add_to_stage(resource);
    if (match.is_undef()) {
      run_bodies(scope);
    } else {
      const Scope::MatchGuard guard(scope);
      scope.set_match(match);
      run_bodies(scope);
    }
  } catch (Error& error) {
    error.at(resource.cause);
    if (error.location() != resource.cause) error.note(fmt::format("in {}", resource.reference()), resource.cause);
    throw;
  }
  if (node_.provenance != nullptr) node_.provenance->body_ends(resource);
}

Scope& Compiler::open_scope(Declaration& resource) {
  const Definition& definition = *resource.definition();
  Scope* declarer = resource.scope;
  if (!definition.parent.empty()) {
    evaluate_body(*resources_.find(names().class_type, definition.parent));
    declarer = class_scope(definition.parent);
    if (declarer == nullptr) {
      throw Error("parent-not-ready", "{} is needed while its parent {} is itself waiting for a parent",
                  definition.name, definition.parent)
          .at(resource.cause);
    }
  }
  Scope& scope = *scopes_.emplace_back(std::make_unique<Scope>(*this, declarer, definition, resource));
  if (definition.sort == Definition::Sort::Class) class_scopes_[definition.name] = &scope;
  if (definition.sort == Definition::Sort::Node) node_scope_ = &scope;
  if (definition.sort != Definition::Sort::DefinedType) list_class(definition.name);
  return scope;
}

void Compiler::run_bodies(Scope& scope) {
  const bool may_leave = !scope.is_top() && scope.source().sort != Definition::Sort::Node;
  try {
    for (const ast::Node* body : scope.source().bodies) evaluate(*body, scope);
  } catch (const ReturnJump& jump) {
    if (!may_leave)
      throw Error("misplaced-jump", "return() can be used only in a function, a class or a defined type")
          .at(jump.location);
  } catch (const NextJump& jump) {
    if (!may_leave)
      throw Error("misplaced-jump", "next() can be used only in a lambda, a function, a class or a defined type")
          .at(jump.location);
  } catch (const BreakJump& jump) {
    throw Error("misplaced-jump", "break() can be used only in the lambda of a function that iterates")
        .at(jump.location);
  }
}

void Compiler::add_to_stage(Declaration& resource) {
  Value wanted = resource.get(names().stage);
  if (!wanted.truthy()) wanted = resource.scope->resource().get(names().stage);
  Declaration* stage =
      wanted.truthy() ? resources_.find(names().stage_type, ruby_to_s(wanted)) : resources_.all().front().get();
  if (stage == nullptr) {
    throw Error("unknown-stage", "Could not find stage {} specified by {}", display(wanted), resource.reference())
        .suggest(display(wanted), resources_.titles(names().stage_type));
  }
  if (stage->position != 0 && !resource.get(names().stage).truthy())
    resource.set(names().stage, Value::string(stage->title()));
  stage->members.push_back(&resource);
}

void Compiler::list_class(std::string_view name) {
  classes_.emplace_back(name);
  tags_.add(name);
}

}  // namespace bunraku
