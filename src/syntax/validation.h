#pragma once

#include <vector>

#include "support/error.h"
#include "syntax/lexer.h"
#include "syntax/parser.h"

/// What Puppet checks between parsing and evaluating. Each function adds what it finds to `errors`.
namespace bunraku::ast {

/// The rules for statements and expressions, at any depth.
void check_expressions(const Program& program, Strictness strict, std::vector<Error>& errors);
/// The names, parameters and positions of definitions.
void check_definitions(const Program& program, Language language, std::vector<Error>& errors);
/// The rules for a manifest that lies in a module.
void check_module_file(const Program& program, const ParseOptions& options, std::vector<Error>& errors);

enum class ParametersOf : uint8_t { Lambda, Function, Template, Resource };
void check_parameters(Parameters parameters, ParametersOf owner, std::vector<Error>& errors);

/// Whether evaluating `node` is pointless unless its value is used. Like Puppet, it does not look for calls in
/// operands.
bool has_no_effect(const Node& node);
Error no_effect(const Node& node);

}  // namespace bunraku::ast
