#include "compiler/epp.h"

#include <utility>

#include "compiler/compiler.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/loading/code_cache.h"
#include "support/files.h"
#include "support/scoped_value.h"
#include "value/display.h"
#include "value/sensitive.h"

namespace bunraku {
namespace {

Value render_program(const ast::Program& program, std::string_view name, Scope& scope, const Value& arguments) {
  const Hash none;
  const Hash& given = arguments.is_undef() ? none : arguments.as_hash();
  if (program.declares_parameters) {
    bind_by_name(name, program.parameters, given, scope);
  } else {
    for (const auto& [key, value] : given) scope.assign(attribute_name(key), value);
  }
  EppOutput output;
  const ScopedValue capturing(scope.compiler().epp_output, &output);
  try {
    evaluate(*program.body, scope);
  } catch (NextJump& jump) {
    return std::move(jump.value);
  } catch (ReturnJump& jump) {
    return std::move(jump.value);
  }
  const Value text = Value::string(output.text);
  return output.sensitive ? Value::make<Sensitive>(text) : text;
}

}  // namespace

void EppOutput::write(const Value& value) {
  const Sensitive* secret = value.get_if<Sensitive>();
  sensitive = sensitive || secret != nullptr;
  append_display(text, secret != nullptr ? secret->unwrap() : value);
}

Value render_epp_file(Scope& caller, const std::string& path, const Value& arguments) {
  const ast::Program& program = caller.compiler().loader().code().epp_file(path);
  Scope& scope = caller.global();
  const Scope::LocalFrame frame(scope, Scope::LocalFrame::Sees::ScopeOnly);
  return render_program(program, base_name(path), scope, arguments);
}

Value render_epp_text(Scope& caller, std::string_view text, const Value& arguments) {
  const ast::Program& program = caller.compiler().loader().code().epp_text(text);
  const Scope::LocalFrame frame(caller);
  return render_program(program, "the template", caller, arguments);
}

}  // namespace bunraku
