#include "preview/check/guards.h"

#include <algorithm>

#include "environment/environment.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/walk.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kProbingFunctions[] = {"find_file", "find_template", "is_function_available",
                                                  "load_module_metadata", "module_directory"};
constexpr std::string_view kVersionVariables[] = {"aio_agent_version", "clientversion", "pe_server_version",
                                                  "pe_version",        "puppetversion", "serverversion"};

bool any_within(const ast::Node& node, FunctionRef<bool(const ast::Node&)> holds) {
  check_stack();
  bool found = holds(node);
  ast::each_child(node, [&](const ast::Node& child) { found = found || any_within(child, holds); });
  return found;
}

}  // namespace

bool Guards::is_guarded(const ast::Node& node) {
  const bool chooses = chooses_by_test(node);
  const auto* assignment = node.get_if<ast::Assignment>();
  if (chooses || (assignment != nullptr && is_test(*assignment->value))) note_variables(node);
  return chooses;
}

void Guards::note_variables(const ast::Node& node) {
  check_stack();
  const auto* assignment = node.get_if<ast::Assignment>();
  const auto* target = assignment != nullptr ? assignment->target->get_if<ast::Variable>() : nullptr;
  if (target != nullptr && !contains(variables_, target->last_part)) variables_.push_back(target->last_part);
  ast::each_child(node, [&](const ast::Node& child) { note_variables(child); });
}

bool Guards::chooses_by_test(const ast::Node& node) const {
  if (const auto* choice = node.get_if<ast::If>()) return is_test(*choice->test);
  if (const auto* choice = node.get_if<ast::Case>()) return is_test(*choice->test);
  if (const auto* choice = node.get_if<ast::Selector>()) return is_test(*choice->test);
  if (const auto* operation = node.get_if<ast::Operation>())
    return (operation->op == ast::Operator::And || operation->op == ast::Operator::Or) && is_test(*operation->left);
  const auto* call = node.get_if<ast::Call>();
  return call != nullptr && call->lambda != nullptr && call->receiver != nullptr && is_test(*call->receiver);
}

bool Guards::may_leave(const ast::Node& statement) {
  return any_within(statement, [](const ast::Node& node) {
    const auto* call = node.get_if<ast::Call>();
    return call != nullptr && (call->name == "return" || call->name == "next" || call->name == "fail");
  });
}

bool Guards::is_test(const ast::Node& node) const {
  return any_within(node, [&](const ast::Node& part) {
    if (const auto* variable = part.get_if<ast::Variable>())
      return contains(variables_, variable->last_part) || contains(kVersionVariables, variable->last_part.view());
    if (const Value* text = ast::literal_string(part)) return contains(kVersionVariables, text->as_string());
    const auto* call = part.get_if<ast::Call>();
    if (call == nullptr) return false;
    if (call->name != "defined") return contains(kProbingFunctions, call->name.view());
    return (call->receiver != nullptr && asks_for_absent(*call->receiver)) ||
           std::ranges::any_of(call->arguments, [&](const ast::Node* one) { return asks_for_absent(*one); });
  });
}

/// `defined(Package['a'])` asks about the catalog, and `defined('a')` guards nothing where `a` exists.
bool Guards::asks_for_absent(const ast::Node& argument) const {
  check_stack();
  if (const auto* access = argument.get_if<ast::Access>()) {
    const auto* type = access->receiver->get_if<ast::TypeReference>();
    if (type != nullptr && type->key != "class" && type->key != "resource" && type->key != "type") return false;
    return type == nullptr || access->keys.empty() || asks_for_absent(*access->keys.front());
  }
  const Value* text = ast::literal_string(argument);
  if (text == nullptr) return argument.kind != ast::NodeKind::TypeReference;
  const std::string name = canonical_name(without_prefix(text->as_string(), "$"));
  return empty_on_error<bool>([&] {
    if (!text->as_string().starts_with('$'))
      return loader_.find_class(name) == nullptr && loader_.find_resource_type(name) == nullptr;
    const size_t separator = name.find("::");
    return separator != std::string::npos && loader_.environment().find_module(name.substr(0, separator)) == nullptr;
  });
}

}  // namespace bunraku::preview
