#include "compiler/function.h"

#include <algorithm>

#include "compiler/scope.h"
#include "compiler/wording/arguments.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku {
namespace {

const Signature::Parameter& parameter_for(const Signature& signature, size_t position) {
  return signature.parameters[std::min(position, signature.parameters.size() - 1)];
}

bool count_fits(const Signature& signature, size_t count) {
  return count >= signature.required && (signature.repeats || count <= signature.parameters.size());
}

/// The position of the first argument of the wrong type, or else the number of arguments.
size_t first_mismatch(const Signature& signature, Arguments arguments) {
  size_t position = 0;
  while (position < arguments.size() && parameter_for(signature, position).type->instance(arguments[position]))
    ++position;
  return position;
}

bool block_fits(const Signature& signature, const Block* block) {
  if (block == nullptr) return !signature.block_required;
  return signature.block && accepts_block_arity(*signature.block, block->fewest_arguments(), block->most_arguments());
}

std::string explain_mismatch(const Signature& signature, const Call& call) {
  if (!count_fits(signature, call.size())) {
    return describe_count_mismatch(signature.required,
                                   signature.repeats ? Block::kUnlimited : signature.parameters.size(), call.size());
  }
  if (const size_t position = first_mismatch(signature, call.arguments); position < call.size()) {
    const Signature::Parameter& parameter = parameter_for(signature, position);
    return fmt::format("parameter '{}' {}", parameter.name, describe_mismatch(*parameter.type, call.arg(position)));
  }
  if (call.block == nullptr) return "expects a block";
  if (!signature.block) return "does not expect a block";
  return fmt::format("expects a block that is a {}, got one with {} parameters", signature.block->to_source(),
                     call.block->parameter_count());
}

std::string describe_signature(const Signature& signature) {
  std::vector<std::string> parts;
  for (const Signature::Parameter& parameter : signature.parameters) {
    const bool repeats = signature.repeats && &parameter == &signature.parameters.back();
    const bool optional = parts.size() >= signature.required && !repeats;
    parts.push_back(fmt::format("{} {}${}{}", parameter.type->to_source(), repeats ? "*" : "", parameter.name,
                                optional ? "?" : ""));
  }
  return fmt::format("({})", join(parts, ", "));
}

Error no_overload_fits(std::span<const Signature> signatures, const Call& call) {
  if (signatures.size() == 1)
    return {errors::kBadArguments, "'{}' {}", call.name, explain_mismatch(signatures[0], call)};
  Error error(errors::kBadArguments, "the arguments fit no form of '{}'", call.name);
  for (const Signature& signature : signatures) {
    error.note(fmt::format("{}: {}", describe_signature(signature), explain_mismatch(signature, call)));
  }
  return error;
}

}  // namespace

Compiler& Call::compiler() const { return scope.compiler(); }

const Value& Call::arg(size_t position) const {
  static const Value absent;
  return position < size() ? arguments[position] : absent;
}

std::string describe_count_mismatch(size_t fewest, size_t most, size_t given) {
  std::string expected = std::to_string(fewest);
  if (most == Block::kUnlimited) {
    expected = "at least " + expected;
  } else if (most != fewest) {
    expected = fmt::format("between {} and {}", fewest, most);
  }
  return fmt::format("expects {} argument{}, got {}", expected, expected.ends_with(" 1") || expected == "1" ? "" : "s",
                     given);
}

Signature Signature::parse(std::string_view text, TypeResolver& types) {
  Signature signature;
  while (!(text = trim(text)).empty()) {
    // A parameter's name is the first `$` before a letter; one in a pattern is followed by something else.
    size_t dollar = text.find('$');
    while (!is_word(text.at(dollar + 1))) dollar = text.find('$', dollar + 1);
    const size_t end = std::min(text.find(',', dollar), text.size());
    const char mark = text.at(dollar - 1);
    const bool optional = text[end - 1] == '?';
    TypeRef type = types.parse(trim(text.substr(0, dollar - 1)));
    if (mark == '&') {
      signature.block = std::move(type);
      signature.block_required = !optional;
    } else {
      signature.parameters.push_back(
          {std::string(text.substr(dollar + 1, end - dollar - (optional ? 2 : 1))), std::move(type)});
      signature.repeats = mark == '*' || mark == '+';
      if (!optional && mark != '*') ++signature.required;
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return signature;
}

bool Signature::accepts(const Call& call) const {
  return count_fits(*this, call.size()) && block_fits(*this, call.block) &&
         first_mismatch(*this, call.arguments) == call.size();
}

size_t choose_overload(std::span<const Signature> signatures, const Call& call) {
  for (size_t position = 0; position < signatures.size(); ++position) {
    if (signatures[position].accepts(call)) return position;
  }
  throw worded(no_overload_fits(signatures, call), [&] { return wording::rejected_call(signatures, call); });
}

}  // namespace bunraku
