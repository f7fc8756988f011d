#include "compiler/evaluation/accumulation.h"

#include <algorithm>

#include "compiler/evaluation/evaluator.h"
#include "compiler/scope.h"

namespace bunraku {
namespace {

/// Whether nothing in `body` runs after `last`.
bool ends_with_node(const ast::Node* body, const ast::Node& last) {
  if (body == nullptr) return false;
  const ast::Node& node = unparenthesized(*body);
  const auto ends = [&](const ast::Node* branch) { return ends_with_node(branch, last); };
  if (const auto* block = node.get_if<ast::Block>())
    return !block->statements.empty() && ends(block->statements.back());
  if (const auto* choice = node.get_if<ast::If>()) return ends(choice->then) || ends(choice->otherwise);
  if (const auto* cases = node.get_if<ast::Case>())
    return std::ranges::any_of(cases->options, ends, &ast::CaseOption::body);
  if (const auto* selector = node.get_if<ast::Selector>())
    return std::ranges::any_of(selector->entries, ends, &ast::Entry::value);
  return &node == &last;
}

}  // namespace

void release_spent_memo(const ast::Operation& operation, const Value& left, Scope& scope) {
  Scope::Frame& frame = scope.frame();
  const Accumulation* running = frame.accumulation;
  if (running == nullptr || left.frozen() || left.identity() != running->memo.identity()) return;
  if (!ends_with_node(running->lambda.body, operation)) return;
  running->memo = Value();
  frame.variables.erase(running->lambda.parameters.front().name);
}

}  // namespace bunraku
