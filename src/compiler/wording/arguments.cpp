#include "compiler/wording/arguments.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/wording/messages.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/object.h"
#include "value/types/mismatch_in_puppet.h"

namespace bunraku::wording {
namespace {

using types::Complaint;
using types::Complaints;
using types::Size;

Complaint in_words(std::string text) { return {.about = Complaint::About::Other, .text = std::move(text)}; }

Complaints against_parameter(std::string_view name, const Type& expected, const Type& actual) {
  return types::complaints_about(expected, actual, {fmt::format("parameter '{}'", name)});
}

/// Those against the number of arguments, or else against the first that is of the wrong type.
Complaints against_arguments(const Signature& signature, Arguments arguments) {
  const Size allowed{static_cast<int64_t>(signature.required),
                     signature.repeats ? types::kUnbounded : std::ssize(signature.parameters)};
  if (!allowed.holds(arguments.size()))
    return {{.about = Complaint::About::Arguments, .allowed = allowed, .found = Size::exactly(arguments.size())}};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [name, type] = signature.parameters[std::min(i, signature.parameters.size() - 1)];
    if (!type->instance(arguments[i])) return against_parameter(name, *type, *infer_detailed(arguments[i]));
  }
  return {};
}

/// From the fewest to the most arguments of a Callable, or of those in an Optional or a Variant.
Size arity_of(const Type& block) {
  check_stack();
  const Type& type = block.resolved();
  if (type.inner() == nullptr) return {};
  if (type.is(Sort::Callable)) return types::size_of(*type.inner());
  Size all = arity_of(*type.inner());
  for (const TypeRef& choice : type.parts().types) all = types::covering(all, arity_of(*choice));
  return all;
}

Complaints against_block(const Signature& signature, const Block* block) {
  if (block == nullptr) return signature.block_required ? Complaints{in_words("expects a block")} : Complaints();
  if (!signature.block) return {in_words("does not expect a block")};
  const size_t most = block->most_arguments();
  if (accepts_block_arity(*signature.block, block->fewest_arguments(), most)) return {};
  return {{.about = Complaint::About::Arguments,
           .path = {"block"},
           .allowed = arity_of(*signature.block),
           .found = {static_cast<int64_t>(block->fewest_arguments()),
                     most == Block::kUnlimited ? types::kUnbounded : static_cast<int64_t>(most)}}};
}

/// "(String text, Integer width?, Callable[1, 1] block)"
std::string written_signature(const Signature& signature) {
  std::vector<std::string> parts;
  for (const auto& [name, type] : signature.parameters) {
    const bool required = parts.size() < signature.required;
    const bool repeats = signature.repeats && parts.size() + 1 == signature.parameters.size();
    const char* mark = required ? (repeats ? "+" : "") : (repeats ? "*" : "?");
    parts.push_back(fmt::format("{} {}{}", type->to_string(), name, mark));
  }
  if (signature.block)
    parts.push_back(fmt::format("{} block{}", signature.block->to_string(), signature.block_required ? "" : "?"));
  return fmt::format("({})", join(parts, ", "));
}

std::string lines_of_complaints(const Complaints& complaints, std::string_view lead) {
  std::string text;
  for (const Complaint& complaint : complaints) text.append(lead).append(complaint.to_string());
  return text;
}

/// For each signature. The block is looked at only if the other arguments suit one of them.
std::vector<Complaints> against_call(std::span<const Signature> signatures, Arguments arguments, const Block* block) {
  auto each =
      vector_of<Complaints>(signatures, [&](const Signature& one) { return against_arguments(one, arguments); });
  if (std::ranges::none_of(each, &Complaints::empty)) return each;
  for (size_t i = 0; i < each.size(); ++i) {
    if (Complaints found = against_block(signatures[i], block); !found.empty()) each[i] = std::move(found);
  }
  return each;
}

/// The one complaint that says it all, if there is one.
std::optional<Complaint> sole_complaint(const std::vector<Complaints>& each) {
  const auto is_like_first = [&](const Complaints& others) {
    return others.size() == 1 && others[0].about == Complaint::About::Other && others[0].path.empty() &&
           others[0].text == each[0][0].text;
  };
  if (each.empty()) return std::nullopt;
  if (each[0].size() == 1 && (each.size() == 1 || std::ranges::all_of(each, is_like_first))) return each[0][0];
  return types::common_complaint(each);
}

PuppetException word_call(std::string_view label, std::span<const Signature> signatures, Arguments arguments,
                          const Block* block) {
  const std::vector<Complaints> each = against_call(signatures, arguments, block);
  if (const auto sole = sole_complaint(each)) return {kArgumentError, fmt::format("{} {}", label, sole->to_string())};
  if (signatures.size() == 1) {
    return {kArgumentError, fmt::format("{} expects {}{}", label, written_signature(signatures[0]),
                                        lines_of_complaints(each[0], "\n  rejected: "))};
  }
  std::string text =
      fmt::format("The function {} was called with arguments it does not accept. It expects one of:", label);
  for (size_t i = 0; i < signatures.size(); ++i)
    text += "\n  " + written_signature(signatures[i]) + lines_of_complaints(each[i], "\n    rejected: ");
  return {kArgumentError, text};
}

Signature signature_for(ast::Parameters parameters, Scope& scope) {
  Signature signature;
  for (const ast::Parameter& parameter : parameters) {
    TypeRef type = parameter.type != nullptr ? evaluate_declared_type(*parameter.type, scope) : types::plain(Sort::Any);
    if (parameter.captures_rest && type->is(Sort::Array)) type = TypeRef(type->inner());
    signature.parameters.push_back({parameter.name.str(), std::move(type)});
    signature.repeats = parameter.captures_rest;
    if (parameter.default_value == nullptr && !parameter.captures_rest) ++signature.required;
  }
  return signature;
}

/// A Deferred counts as what its function returns. Null if that is not declared.
TypeRef type_of_named(const Value& value, Scope& scope) {
  const Object* deferred = as_deferred(value);
  if (deferred == nullptr) return infer_detailed(value);
  const Function* function = scope.compiler().loader().find_function(deferred->get("name").as_string());
  const TypeRef result = function != nullptr ? function->return_type() : TypeRef();
  return result ? generalize(*result) : result;
}

Complaints against_named(const ast::Parameter& parameter, const Value* value, Scope& scope) {
  if (value == nullptr && parameter.default_value == nullptr)
    return {in_words(fmt::format("expects a value for parameter '{}'", parameter.name))};
  if (value == nullptr || parameter.type == nullptr) return {};
  const TypeRef expected = evaluate_declared_type(*parameter.type, scope);
  const TypeRef actual = expected->instance(*value) ? TypeRef() : type_of_named(*value, scope);
  return actual ? against_parameter(parameter.name, *expected, *actual) : Complaints();
}

PuppetException rejected_named(std::string_view subject, ast::Parameters parameters, const Hash& given, Scope& scope) {
  Complaints all;
  for (const auto& entry : given) {
    if (find_parameter(parameters, Symbol(display(entry.key))) == nullptr)
      all.push_back(in_words(fmt::format("has no parameter named '{}'", display(entry.key))));
  }
  for (const ast::Parameter& parameter : parameters) {
    const Complaints found = against_named(parameter, given.find(parameter.name.view()), scope);
    all.insert(all.end(), found.begin(), found.end());
  }
  return {kParseError, fmt::format("{}:{}", subject, lines_of_complaints(all, all.size() == 1 ? " " : "\n  "))};
}

}  // namespace

PuppetException rejected_call(std::span<const Signature> signatures, const Call& call) {
  return word_call(fmt::format("'{}'", without_prefix(call.name, "::")), signatures, call.arguments, call.block);
}

PuppetException rejected_positional(std::string_view name, ast::Parameters parameters, Arguments arguments,
                                    Scope& scope) {
  const Signature signature = signature_for(parameters, scope);
  return word_call(name == "lambda" ? "block" : fmt::format("'{}'", name), {&signature, 1}, arguments, nullptr);
}

PuppetException rejected_resource(const Declaration& resource) {
  const ast::Parameters parameters = resource.definition()->parameters;
  Hash given;
  for (const auto& [name, attribute] : resource.attributes()) {
    if (find_parameter(parameters, name) != nullptr || !resource.accepts(name)) given.set(name.view(), attribute.value);
  }
  return rejected_named(resource.reference(), parameters, given, resource.scope->compiler().top_scope());
}

PuppetException rejected_template(ast::Parameters parameters, const Hash& arguments, Scope& scope) {
  Hash given;
  for (const auto& [key, value] : arguments) {
    const ast::Parameter* parameter = find_parameter(parameters, Symbol(display(key)));
    if (!value.is_undef() || (parameter != nullptr && parameter->default_value == nullptr)) given.set(key, value);
  }
  return rejected_named("lambda", parameters, given, scope);
}

}  // namespace bunraku::wording
