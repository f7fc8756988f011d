// The Resolver's references, to parameters and facts, and its queries.

#include "classify/python_text.h"
#include "classify/resolver.h"
#include "facts/facts.h"
#include "support/number_text.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

constexpr size_t kMostRenderedBytes = size_t{64} << 20;

/// As in Python, a negative index counts from the end.
std::optional<size_t> list_position(std::string_view text, size_t size) {
  const std::optional<int64_t> index = plain_integer(text);
  const auto count = static_cast<int64_t>(size);
  if (!index || *index < -count || *index >= count) return std::nullopt;
  return *index < 0 ? *index + count : *index;
}

const Value* part_of_fact(const Value& fact, const std::string& key) {
  if (fact.is_hash()) return fact.as_hash().find(key);
  const std::optional<size_t> position = fact.is_array() ? list_position(key, fact.as_array().size()) : std::nullopt;
  return position ? &fact.as_array()[*position] : nullptr;
}

}  // namespace

size_t match_key(const Path& path, size_t at, std::string_view delimiter, FunctionRef<bool(std::string_view)> has) {
  size_t end = at + 1;
  while (end + 1 < path.size() && path[end].empty()) end += 2;
  if (end > at + 1) {
    const Path parts(path.begin() + static_cast<ptrdiff_t>(at), path.begin() + static_cast<ptrdiff_t>(end));
    if (has(join(parts, delimiter))) return end - at;
  }
  return has(path[at]) ? 1 : 0;
}

/// The same layer with an item that is no expression, or with a target that is open and refers to no other.
Resolver::Layer Resolver::evaluate(const Layer& layer) {
  Layer result = layer;
  if (layer.item != nullptr && layer.item->shape == Item::Shape::Expression) {
    const std::vector<Piece>& pieces = layer.item->pieces;
    result = pieces.size() == 1 ? follow(pieces.front(), layer.location)
                                : Layer{.item = hold(Value::string(render(pieces, layer.location)), layer.location)};
    result.location = layer.location;
    result.overrides = layer.overrides;
  }
  if (result.target != nullptr) result.target = &open(*result.target);
  return result;
}

std::string Resolver::render(const std::vector<Piece>& pieces, Location location) {
  std::string text;
  for (const Piece& piece : pieces) {
    const std::string part =
        piece.sort == Piece::Sort::Literal ? piece.text : python_str(value_of(follow(piece, location)));
    bytes_rendered_ += part.size();
    if (bytes_rendered_ > kMostRenderedBytes) throw too_large(location);
    text += part;
  }
  return text;
}

Value Resolver::value_of(const Layer& layer) {
  return layer.target != nullptr ? resolve(*layer.target).value : layer.item->value;
}

Resolver::Layer Resolver::follow(const Piece& piece, Location location) {
  check_stack();
  if (piece.sort == Piece::Sort::Query) return ask(*piece.query, location);
  if (piece.inner.empty()) return follow_path(piece.path, piece.text, location);
  const std::string text = render(piece.inner, location);
  return follow_path(split_path(text, config_.delimiter), text, location);
}

Resolver::Layer Resolver::follow_path(const Path& path, std::string_view text, Location location) {
  // An inventory that has a parameter called `facts` keeps it, and can fill it from the real ones.
  const bool may_be_fact = path.front() == "facts";
  Slot* slot = &parameters_;
  for (size_t at = 0; at < path.size();) {
    Slot& body = open(*slot);
    const bool is_list = body.layers.front().shape() == Item::Shape::List;
    slot = step(body, path, at);
    if (may_be_fact && (slot == nullptr || slot->state == Slot::State::Opening)) return read_fact(path, text, location);
    if (slot != nullptr) continue;
    Error error = missing_reference(text, location);
    if (is_list && at + 1 == path.size()) error.note("a reference can pass through a list, but cannot end on an index");
    throw error.suggest(path[at], python_keys(body.positions));
  }
  return {.target = slot};
}

/// The child of `body` that `path[at]` names, moving `at` past its key; null if there is none.
Resolver::Slot* Resolver::step(Slot& body, const Path& path, size_t& at) {
  const Item::Shape shape = body.layers.front().shape();
  if (shape == Item::Shape::Scalar) return nullptr;
  expand(body);
  if (shape == Item::Shape::List) {
    const std::optional<size_t> position = list_position(path[at], body.children.size());
    if (!position || at + 1 == path.size()) return nullptr;
    ++at;
    return body.children[*position];
  }
  const Value* position = nullptr;
  at += match_key(path, at, config_.delimiter,
                  [&](std::string_view key) { return (position = body.positions.find(key)) != nullptr; });
  return position != nullptr ? body.children[position->as_integer()] : nullptr;
}

Resolver::Layer Resolver::read_fact(const Path& path, std::string_view text, Location location) {
  context_.facts_were_read = true;
  Facts* facts = context_.facts();
  if (facts == nullptr) {
    throw located(Error(errors::kInventoryNoFacts, "{}{}{} needs the facts of {}, and none are known",
                        config_.reference_sentinels.open, text, config_.reference_sentinels.close,
                        lineage_.members.front().name.as_string())
                      .note("give them with --facts FILE, or store them with 'facts upload' or 'facts import'"),
                  location);
  }
  const Value* value = path.size() == 1 ? &facts->all() : facts->read(path[1]);
  for (size_t at = 2; at < path.size() && value != nullptr; ++at) value = part_of_fact(*value, path[at]);
  if (value == nullptr) throw missing_reference(text, location).note("the node has no such fact");
  return {.item = hold(*value, location)};
}

Resolver::Layer Resolver::ask(const Query& query, Location location) {
  Array operands;
  for (const Query::Test& test : query.tests) {
    const std::optional<std::string>& own = test.own_parameter;
    operands.push_back(own ? value_of(follow_path(split_path(*own, config_.delimiter), *own, location)) : test.literal);
    if (own && operands.back().is_undef()) {
      throw located(Error("inventory-bad-query", "this query compares with the parameter '{}', which is null", *own),
                    location);
    }
  }
  try {
    return {.item = hold(context_.ask(query, lineage_.environment, operands))};
  } catch (Error& error) {
    throw error.location().known() ? error.note("for this query", location) : error.at(location);
  }
}

}  // namespace bunraku::inventory
