#include "compiler/evaluation/access.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/evaluation/arithmetic.h"
#include "compiler/evaluation/evaluator.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/type_loader.h"
#include "compiler/names.h"
#include "compiler/wording/messages.h"
#include "environment/settings.h"
#include "facts/unresolved.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/binary.h"
#include "value/conversion.h"
#include "value/display.h"
#include "value/object.h"
#include "value/twinned.h"

namespace bunraku {
namespace {

bool are_constant(ast::Nodes nodes);

/// Whether a node that has just been evaluated gives the same value in every scope and every compile.
bool is_constant(const ast::Node& node) {
  const auto constant_entry = [](const ast::Entry& entry) {
    return is_constant(*entry.key) && is_constant(*entry.value);
  };
  switch (node.kind) {
    case ast::NodeKind::Literal:
    case ast::NodeKind::BareWord:
    case ast::NodeKind::TypeReference: return true;
    case ast::NodeKind::Access: return node.as<ast::Access>().constant != nullptr;
    case ast::NodeKind::Negate:
    case ast::NodeKind::Parenthesized: return is_constant(*node.as<ast::Unary>().operand);
    case ast::NodeKind::ArrayLiteral: return are_constant(node.as<ast::ArrayLiteral>().items);
    case ast::NodeKind::HashLiteral: return std::ranges::all_of(node.as<ast::HashLiteral>().entries, constant_entry);
    default: return false;
  }
}

bool are_constant(ast::Nodes nodes) {
  return std::ranges::all_of(nodes, [](const ast::Node* node) { return is_constant(*node); });
}

struct Slice {
  int64_t start = 0;
  int64_t count = 0;
};

/// The part of `size` items that `[start, count]` picks. Both may count from the end.
Slice slice_within(int64_t size, int64_t start, int64_t count) {
  constexpr int64_t kFar = INT64_MAX / 4;
  start = std::clamp(start, -kFar, kFar);
  count = std::clamp(count, -kFar, kFar);
  if (start < 0) start += size;
  const int64_t end = std::min(size, count < 0 ? size + count + 1 : start + count);
  start = std::clamp<int64_t>(start, 0, size);
  return {start, std::max<int64_t>(end - start, 0)};
}

/// The one or two Integers that index an array or a string.
std::vector<int64_t> index_keys(const ast::Access& node, const Value& receiver, const Array& given, Scope& scope) {
  const Array keys = flatten(given);
  if (keys.empty() || keys.size() > 2) {
    throw Error("index-count", "{} takes one or two indexes, not {}", a_type_label(receiver), keys.size())
        .at(node.receiver->location);
  }
  std::vector<int64_t> indexes;
  for (const Value& key : keys) {
    const Location location = node.keys[std::min(indexes.size(), node.keys.size() - 1)]->location;
    const auto number = key.is_string() ? parse_number(key.as_string()) : key;
    if (!number || !number->is_integer()) {
      Error error("index-type", "the index of {} must be an Integer, not {}", a_type_label(receiver),
                  a_type_label(key));
      if (uses_puppet_wording() && receiver.is_array() && !(number && number->is_number()))
        attach_exception(error, wording::not_numeric(key, location));
      throw error.at(location);
    }
    indexes.push_back((receiver.is_array() ? to_operand(key, location, scope) : *number).as_integer());
  }
  return indexes;
}

Value access_array(const Value& array, const std::vector<int64_t>& indexes) {
  if (indexes.size() == 1) return array_element(array, indexes[0]).value_or(Value());
  const Array& items = array.as_array();
  const Slice slice = slice_within(std::ssize(items), indexes[0], indexes[1]);
  return Value::array(Array(items.begin() + slice.start, items.begin() + slice.start + slice.count));
}

Value access_string(const Value& receiver, const std::vector<int64_t>& indexes) {
  const int64_t count = indexes.size() == 2 ? indexes[1] : 1;
  if (const Binary* binary = receiver.get_if<Binary>()) {
    const Slice slice = slice_within(static_cast<int64_t>(binary->bytes().size()), indexes[0], count);
    return Value::make<Binary>(binary->bytes().substr(slice.start, slice.count));
  }
  std::string_view text = receiver.as_string();
  const Slice slice = slice_within(static_cast<int64_t>(utf8::count(text)), indexes[0], count);
  text.remove_prefix(utf8::offset_of(text, slice.start));
  return Value::string(text.substr(0, utf8::offset_of(text, slice.count)));
}

Value read_key(const Value& hash, const Value& key) {
  Value value = hash_value(hash, key);
  if (value.is_undef()) facts::refuse_unresolved(hash, key);
  return value;
}

Value access_hash(const ast::Access& node, const Value& hash, const Array& keys) {
  if (keys.empty()) throw Error("index-count", "a Hash takes at least one key").at(node.receiver->location);
  if (keys.size() == 1) return read_key(hash, keys[0]);
  Array found;
  for (const Value& key : keys) {
    if (Value value = read_key(hash, key); !value.is_undef()) found.push_back(std::move(value));
  }
  return Value::array(std::move(found));
}

Value read_parameter(const Declaration& resource, const Value& key) {
  const Symbol name(key.is_string() ? key.as_string() : "");
  if (!resource.accepts(name)) {
    throw Error("unknown-parameter", "{} has no parameter named '{}'", resource.reference(), display(key));
  }
  Value value = name == names().title ? Value::string(resource.title()) : resource.get(name);
  if (!value.is_undef()) return value;
  resource.scope->each_default(resource.type(), [&](const AttributeValue& attribute) {
    if (attribute.name == name) value = attribute.value;
  });
  return value;
}

/// `File['/a']['owner']`
Value read_parameters(const Value& reference, const Array& keys, Scope& scope) {
  const Declaration* resource = scope.compiler().resources().find(reference);
  if (resource == nullptr) throw Error("unknown-resource", "Resource not found: {}", display(reference));
  Array values;
  for (const Value& key : flatten(keys)) {
    if (!key.is_undef()) values.push_back(read_parameter(*resource, key));
  }
  if (keys.size() != 1 || keys[0].is_array()) return Value::array(std::move(values));
  return values.empty() ? Value() : values[0];
}

Value access_type(const ast::Access& node, const Value& receiver, const Array& keys, Scope& scope) {
  const Type& base = receiver.as<Type>();
  if (base.is_reference()) return read_parameters(receiver, keys, scope);
  Loader& loader = scope.compiler().loader();
  Value result = parameterize(base, keys);
  if (is_constant(*node.receiver) && are_constant(node.keys) && result.is(Kind::Type))
    loader.code().fill(node.constant, result);
  return result;
}

bool is_facts_variable(const ast::Node& node) {
  const auto* variable = node.get_if<ast::Variable>();
  return variable != nullptr && variable->last_part == names().facts && variable->class_part.empty();
}

/// `$facts['os']` resolves that fact alone.
Value access_one_fact(const ast::Node& key_node, Scope& scope) {
  const Value key = evaluate(key_node, scope);
  const Value* fact = key.is_string() ? scope.compiler().fact(key.as_string()) : nullptr;
  if (fact != nullptr || !key.is_string()) return fact != nullptr ? *fact : Value();
  if (const auto hint = scope.compiler().hint_for_legacy_fact(key.as_string(), FactSyntax::Manifest))
    scope.compiler().warn_of_legacy_fact(fmt::format("$facts['{}'] is undef; {}", key.as_string(), *hint),
                                         key_node.location);
  return {};
}

}  // namespace

Value evaluate_type_name(const ast::TypeReference& node, Scope& scope) {
  if (node.constant != nullptr) return *node.constant;
  Loader& loader = scope.compiler().loader();
  TypeRef type = loader.types().require(node.name);
  type->resolved();
  loader.code().fill(node.constant, Value(type));
  return type;
}

Value evaluate_access(const ast::Access& node, Scope& scope) {
  if (node.constant != nullptr) return *node.constant;
  if (node.keys.size() == 1 && is_facts_variable(*node.receiver)) return access_one_fact(*node.keys[0], scope);
  const Value receiver = evaluate(*node.receiver, scope);
  if (node.keys.size() == 1 && receiver.is_hash()) return read_key(receiver, evaluate(*node.keys[0], scope));

  const Array keys = vector_of<Value>(node.keys, [&](const ast::Node* key) { return evaluate(*key, scope); });
  switch (receiver.kind()) {
    case Kind::Array: return access_array(receiver, index_keys(node, receiver, keys, scope));
    case Kind::String:
    case Kind::Binary: return access_string(receiver, index_keys(node, receiver, keys, scope));
    case Kind::Hash: return access_hash(node, receiver, keys);
    case Kind::Type: return access_type(node, receiver, keys, scope);
    default: break;
  }
  if (auto result = call_member(receiver, "[]", keys)) return std::move(*result);
  Error error("operator-not-applicable", "'[]' cannot be applied to {}",
              receiver.is_undef() ? "undef" : a_type_label(receiver));
  if (receiver.is_undef()) error.note("dig() and get() read through keys that may be missing");
  throw error.at(node.receiver->location);
}

}  // namespace bunraku
