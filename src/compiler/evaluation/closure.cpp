#include "compiler/evaluation/closure.h"

#include <algorithm>
#include <array>

#include "compiler/compiler.h"
#include "compiler/evaluation/accumulation.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/limits.h"
#include "compiler/loading/code_cache.h"
#include "compiler/wording/arguments.h"
#include "hiera/context.h"
#include "support/error.h"
#include "syntax/type_expression.h"
#include "value/object.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku {
namespace {

size_t count_required(ast::Parameters parameters) {
  return std::count_if(parameters.begin(), parameters.end(), [](const ast::Parameter& parameter) {
    return parameter.default_value == nullptr && !parameter.captures_rest;
  });
}

size_t count_most(ast::Parameters parameters) {
  return !parameters.empty() && parameters.back().captures_rest ? Block::kUnlimited : parameters.size();
}

/// Runs the body of a lambda or function whose parameters are bound.
Value run_body(const ast::Node& body, Scope& scope) {
  // A body that is only a literal would not check.
  check_compile_limits();
  try {
    return evaluate(body, scope);
  } catch (NextJump& jump) {
    return std::move(jump.value);
  }
}

void check_result(const Value& result, const ast::Node* type_node, std::string_view name, Scope& scope) {
  if (type_node == nullptr) return;
  const TypeRef type = evaluate_declared_type(*type_node, scope);
  if (!type->instance(result)) {
    throw worded(Error("wrong-result-type", "the result of '{}' {}", name, describe_mismatch(*type, result)), [&] {
      return types::wrong_type_of(fmt::format("value returned from {}", name), *type, result);
    }).note("its type is declared here", type_node->location);
  }
}

class LambdaBlock final : public Block {
 public:
  LambdaBlock(const ast::Lambda& node, Scope& scope) : node_(node), scope_(scope) {}

  Value call(Arguments arguments) const override {
    const Scope::LocalFrame frame(scope_);
    bind_by_position("lambda", node_.parameters, arguments, scope_);
    Value result = run_body(*node_.body, scope_);
    check_result(result, node_.return_type, "lambda", scope_);
    return result;
  }

  void accumulate(Value& memo, const Value& item) const override {
    const Scope::LocalFrame frame(scope_);
    bind_by_position("lambda", node_.parameters, std::array{memo, item}, scope_);
    const Accumulation accumulation{node_, memo};
    scope_.frame().accumulation = &accumulation;
    memo = run_body(*node_.body, scope_);
    check_result(memo, node_.return_type, "lambda", scope_);
  }

  size_t parameter_count() const override { return node_.parameters.size(); }
  size_t fewest_arguments() const override { return count_required(node_.parameters); }
  size_t most_arguments() const override { return count_most(node_.parameters); }

  const Type* parameter_type(size_t position) const override {
    const ast::Node* type = node_.parameters[position].type;
    return type != nullptr ? types_.emplace_back(evaluate_declared_type(*type, scope_)).get() : nullptr;
  }

 private:
  const ast::Lambda& node_;
  Scope& scope_;
  mutable std::vector<TypeRef> types_;  ///< Keeps alive what `parameter_type` has returned.
};

class PuppetFunction final : public Function {
 public:
  PuppetFunction(const ast::FunctionDefinition& node, Loader& loader) : node_(node), loader_(loader) {}

  Value call(Call& call) const override {
    check_call(call);
    Scope& top = call.compiler().top_scope();
    const Scope::LocalFrame frame(top, Scope::LocalFrame::Sees::ScopeOnly);
    bind_by_position(node_.name, node_.parameters, call.arguments, top);
    Value result;
    try {
      result = run_body(*node_.body, top);
    } catch (ReturnJump& jump) {
      // Puppet does not check what `return()` gives against the declared type.
      return std::move(jump.value);
    } catch (Error& error) {
      error.note(fmt::format("in the function {}, called here", node_.name), call.location);
      throw;
    }
    check_result(result, node_.return_type, node_.name, top);
    return result;
  }

  TypeRef return_type() const override {
    return node_.return_type != nullptr ? evaluate_type(*node_.return_type, &loader_) : TypeRef();
  }

 private:
  void check_call(const Call& call) const {
    const size_t fewest = count_required(node_.parameters);
    const size_t most = count_most(node_.parameters);
    if (call.size() < fewest || call.size() > most) {
      throw worded(
          Error(errors::kBadArguments, "'{}' {}", node_.name, describe_count_mismatch(fewest, most, call.size())),
          [&] { return wording::rejected_positional(node_.name, node_.parameters, call.arguments, call.scope); })
          .note("it is defined here", node_.location);
    }
    if (call.block != nullptr) throw Error(errors::kBadArguments, "'{}' does not expect a block", node_.name);
  }

  const ast::FunctionDefinition& node_;
  Loader& loader_;
};

/// `$object.name(...)`, where the object has such a member.
std::optional<Value> call_method(Symbol name, Arguments arguments, const Block* block) {
  const Value& receiver = arguments.front();
  const auto call_block = [&](Arguments values) { return block->call(values); };
  if (const auto* context = hiera::LookupContext::from(receiver);
      context != nullptr && hiera::LookupContext::has_method(name)) {
    const hiera::ContextBlock context_block{call_block,
                                            block != nullptr ? static_cast<int>(block->parameter_count()) : 0};
    return context->call_method(name, arguments.subspan(1), block != nullptr ? &context_block : nullptr);
  }
  const MethodBlock method_block = call_block;
  return call_member(receiver, name, arguments.subspan(1), block != nullptr ? &method_block : nullptr);
}

}  // namespace

Value evaluate_call(const ast::Call& node, Scope& scope) {
  Array arguments;
  arguments.reserve(node.arguments.size() + 1);
  if (node.receiver != nullptr) evaluate_into(arguments, {&node.receiver, 1}, scope);
  evaluate_into(arguments, node.arguments, scope);
  std::optional<LambdaBlock> lambda;
  if (node.lambda != nullptr) lambda.emplace(*node.lambda, scope);
  const Block* block = lambda ? &*lambda : nullptr;

  if (node.is_method && !arguments.empty() && arguments.front().is_rich()) {
    if (auto result = call_method(node.name, arguments, block)) return std::move(*result);
  }
  if (node.function == nullptr) {
    Loader& loader = scope.compiler().loader();
    loader.code().fill(node.function, loader.require_function(node.name));
  }
  Call call{.scope = scope, .name = node.name, .arguments = arguments, .block = block, .location = node.location};
  return node.function->call(call);
}

std::unique_ptr<Function> make_puppet_function(const ast::FunctionDefinition& definition, Loader& loader) {
  return std::make_unique<PuppetFunction>(definition, loader);
}

}  // namespace bunraku
