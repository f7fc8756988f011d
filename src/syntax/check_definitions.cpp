#include <algorithm>
#include <unordered_set>

#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/validation.h"
#include "syntax/walk.h"

namespace bunraku::ast {
namespace {

constexpr std::string_view kReservedNames[] = {
    "any",      "array",     "boolean", "collection",  "enum",      "float",   "hash",
    "init",     "integer",   "numeric", "object",      "optional",  "pattern", "regexp",
    "runtime",  "scalar",    "semver",  "semverrange", "sensitive", "string",  "struct",
    "timespan", "timestamp", "tuple",   "type",        "typeset",   "unit",    "variant",
};

void check_no_assignment(const Node& node, std::vector<Error>& errors) {
  check_stack();
  if (node.kind == NodeKind::Assignment) {
    errors.push_back(Error("assignment-invalid", "a parameter's default cannot assign a variable").at(node.location));
  } else if (node.kind != NodeKind::Lambda) {
    each_child(node, [&](const Node& child) { check_no_assignment(child, errors); });
  }
}

/// What is wrong with a parameter, or nothing.
std::string_view parameter_problem(const Parameter& parameter, ParametersOf owner, bool last) {
  const std::string_view name = parameter.name;
  if (name.empty() || (!is_lower(name[0]) && name[0] != '_') || name.find(':') != std::string_view::npos) {
    return "must start with a lower-case letter or '_', and hold no '::'";
  }
  if (owner == ParametersOf::Resource && (name == "name" || name == "title")) {
    return "is built in, and cannot be declared";
  }
  if (!parameter.captures_rest || owner == ParametersOf::Function) return "";
  if (owner != ParametersOf::Lambda) return "cannot capture the rest: only functions and lambdas take '*'";
  return last ? "" : "captures the rest, so it must come last";
}

/// Nothing uses the value of a class, a defined type or a node.
void check_last_statement(const Node& body, std::vector<Error>& errors) {
  const Nodes statements = body.as<Block>().statements;
  if (!statements.empty() && has_no_effect(*statements.back())) errors.push_back(no_effect(*statements.back()));
}

void check_named(const NamedDefinition& definition, std::vector<Error>& errors) {
  const std::string_view name = definition.name;
  if (!is_qualified_name(name, is_lower)) {
    errors.push_back(Error("definition-name-invalid", "'{}' is not a valid name", name)
                         .at(definition.location)
                         .note("each part starts with a lower-case letter, and holds only letters, digits and '_'"));
  } else if (contains(kReservedNames, name)) {
    errors.push_back(
        Error("definition-name-invalid", "the name '{}' is reserved for a data type", name).at(definition.location));
  }
  const bool function = definition.kind == NodeKind::FunctionDefinition;
  check_parameters(definition.parameters, function ? ParametersOf::Function : ParametersOf::Resource, errors);
  if (!function) check_last_statement(*definition.body, errors);
}

bool is_host_name(std::string_view name) {
  return std::ranges::all_of(name, [](char c) { return is_word(c) || c == '-' || c == '.'; });
}

void check_node(const NodeDefinition& definition, std::vector<Error>& errors) {
  for (const Node* host : definition.hosts) {
    const auto* literal = host->get_if<Literal>();
    if (host->kind == NodeKind::Interpolation) {
      errors.push_back(Error("node-name-invalid", "a node's name cannot use interpolation").at(host->location));
    } else if (literal != nullptr && literal->value.is_string() && !is_host_name(literal->value.as_string())) {
      errors.push_back(Error("node-name-invalid", "the node name '{}' may hold only letters, digits, '_', '-' and '.'",
                             literal->value.as_string())
                           .at(host->location));
    }
  }
  check_last_statement(*definition.body, errors);
}

void check_alias(const TypeAlias& alias, std::vector<Error>& errors) {
  if (!is_qualified_name(alias.name, is_upper)) {
    errors.push_back(
        Error("definition-name-invalid", "'{}' is not a valid name", alias.name.view()).at(alias.location));
  }
  if (alias.type->kind == NodeKind::ArrayLiteral) {
    errors.push_back(Error("alias-invalid", "a type alias must stand for a type").at(alias.type->location));
  }
}

/// `[/pattern/, 'replacement']`
bool is_substitution(const Node& node) {
  const auto holds = [](const Node* item, Kind kind) {
    return item->kind == NodeKind::Literal && item->as<Literal>().value.is(kind);
  };
  const auto* array = node.get_if<ArrayLiteral>();
  return array != nullptr && array->items.size() == 2 && holds(array->items[0], Kind::Regexp) &&
         holds(array->items[1], Kind::String);
}

void check_mapping(const TypeMapping& mapping, std::vector<Error>& errors) {
  const auto& runtime = mapping.runtime_type->as<Access>();
  const bool by_pattern = runtime.keys.size() == 2 && is_substitution(*runtime.keys[1]);
  const bool fits = by_pattern ? is_substitution(*mapping.mapping) : mapping.mapping->kind != NodeKind::ArrayLiteral;
  if (runtime.receiver->as<TypeReference>().name == "Runtime" && fits) return;
  errors.push_back(Error("alias-invalid", "a type alias takes no parameters")
                       .at(mapping.location)
                       .note("only Runtime does: it maps a name to a type, or a pattern to a pattern"));
}

bool is_top_level_only(const Node& definition) {
  return definition.kind == NodeKind::FunctionDefinition || definition.kind == NodeKind::TypeAlias;
}

/// Gathers the definitions that stand where they may.
void collect_well_placed(const Node& block, bool top, std::unordered_set<const Node*>& found) {
  check_stack();
  for (const Node* node : block.as<Block>().statements) {
    if (!node->is_definition()) continue;
    if (top || !is_top_level_only(*node)) found.insert(node);
    if (const auto* nested = node->get_if<ClassDefinition>()) collect_well_placed(*nested->body, false, found);
  }
}

}  // namespace

void check_parameters(Parameters parameters, ParametersOf owner, std::vector<Error>& errors) {
  std::unordered_set<Symbol> seen;
  for (const Parameter& parameter : parameters) {
    std::string_view problem = parameter_problem(parameter, owner, &parameter == &parameters.back());
    // Puppet lets a lambda repeat a name, as in |$_, $_|.
    if (owner != ParametersOf::Lambda && !seen.insert(parameter.name).second) problem = "is declared more than once";
    if (!problem.empty()) {
      errors.push_back(
          Error("parameter-invalid", "the parameter '${}' {}", parameter.name.view(), problem).at(parameter.location));
    }
    if (parameter.default_value != nullptr) check_no_assignment(*parameter.default_value, errors);
  }
}

void check_definitions(const Program& program, Language language, std::vector<Error>& errors) {
  check_parameters(program.parameters, ParametersOf::Template, errors);
  std::unordered_set<const Node*> well_placed;
  if (language == Language::Manifest && program.body->kind == NodeKind::Block) {
    collect_well_placed(*program.body, true, well_placed);
  }
  for (const Node* definition : program.definitions) {
    if (!well_placed.contains(definition)) {
      errors.push_back(Error("definition-misplaced", "this can be defined only at the top level of a manifest{}",
                             is_top_level_only(*definition) ? "" : ", or directly inside a class")
                           .at(definition->location));
    }
    if (const auto* named = definition->get_if<NamedDefinition>()) check_named(*named, errors);
    if (const auto* node = definition->get_if<NodeDefinition>()) check_node(*node, errors);
    if (const auto* alias = definition->get_if<TypeAlias>()) check_alias(*alias, errors);
    if (const auto* mapping = definition->get_if<TypeMapping>()) check_mapping(*mapping, errors);
  }
}

}  // namespace bunraku::ast
