#include "classify/resolver.h"

#include <algorithm>

#include "support/log.h"
#include "support/stack_guard.h"

namespace bunraku::inventory {
namespace {

constexpr uint32_t kDeepestSlot = 1000;
constexpr size_t kMostSlots = 1'000'000;
/// The most values that one parameter may come to, were everything that it refers to written out.
constexpr size_t kHeaviestParameter = 5'000'000;
constexpr size_t kMostGroupedErrors = 20;

}  // namespace

/// Marks a slot as being worked on. If that fails the slot is as it was, since some failures are forgiven.
class Resolver::Visit : NonCopyable {
 public:
  Visit(Resolver& resolver, Slot& slot, Slot::State state) : resolver_(resolver), slot_(slot), after_(slot.state) {
    if (slot.state == state) throw resolver.cycle_through(slot);
    check_stack();
    resolver.visiting_.push_back(&slot);
    slot.state = state;
  }
  ~Visit() {
    slot_.state = after_;
    resolver_.visiting_.pop_back();
  }

  void end_as(Slot::State state) { after_ = state; }

 private:
  Resolver& resolver_;
  Slot& slot_;
  Slot::State after_;
};

Item::Shape Resolver::Layer::shape() const { return item != nullptr ? item->shape : target->layers.front().shape(); }

bool Resolver::Layer::is_null() const {
  return item != nullptr ? item->shape == Item::Shape::Scalar && item->value.is_undef()
                         : target->layers.front().is_null();
}

Resolver::Resolver(const Config& config, const Lineage& lineage, LineageContext& context)
    : config_(config),
      lineage_(lineage),
      context_(context),
      parameters_(make_root(&Entity::parameters)),
      exports_(make_root(&Entity::exports)) {}

Resolver::Slot& Resolver::make_root(Ref<const Item> Entity::* section) {
  Slot& root = slots_.emplace_back();
  for (const size_t member : lineage_.merge_order) {
    const Entity& entity = *lineage_.members[member].entity;
    if (entity.*section) root.layers.push_back({.item = (entity.*section).get(), .named = true});
  }
  if (root.layers.empty()) root.layers.push_back({.item = hold(ItemBuilder::map_of({}))});
  root.state = Slot::State::Open;
  root.body = &root;
  return root;
}

const Item* Resolver::hold(Ref<const Item> item) { return held_.emplace_back(std::move(item)).get(); }

Resolver::Slot& Resolver::open(Slot& slot) {
  if (slot.body != nullptr) return *slot.body;
  const Layer& first = slot.layers.front();
  const auto merely_follows = [&](const Layer& layer) {
    return layer.item != nullptr && layer.item->shape == first.item->shape && !layer.overrides && !layer.constant;
  };
  // Nearly always, every file has the same shape here and none has a reference, so there is nothing to decide.
  if (first.item != nullptr && first.item->shape != Item::Shape::Expression &&
      std::ranges::all_of(slot.layers, merely_follows)) {
    if (first.item->shape == Item::Shape::Scalar) slot.layers.erase(slot.layers.begin(), slot.layers.end() - 1);
    slot.state = Slot::State::Open;
  } else {
    Visit visit(*this, slot, Slot::State::Opening);
    slot.layers = merge_layers(slot);
    visit.end_as(Slot::State::Open);
  }
  const Layer& last = slot.layers.back();
  const bool only_refers =
      slot.layers.size() == 1 && last.target != nullptr && (!last.named || last.shape() != Item::Shape::Map);
  slot.body = only_refers ? last.target : &slot;
  return *slot.body;
}

std::vector<Resolver::Layer> Resolver::merge_layers(const Slot& slot) {
  std::vector<Layer> merged;
  std::vector<Error> forgiven;
  const Layer* constant = nullptr;
  for (const Layer& written : slot.layers) {
    if (constant != nullptr && config_.strict_constant_parameters) throw changed_constant(slot, *constant, written);
    if (constant != nullptr) break;
    Layer layer = written;
    try {
      layer = evaluate(written);
    } catch (const Error& error) {
      const bool may_be_overwritten =
          &written != &slot.layers.back() && (merged.empty() || !merged.back().is_container());
      if (!is_missing_reference(error) || !config_.ignore_overwritten_missing_references || !may_be_overwritten) throw;
      forgiven.push_back(error);
      layer = {.item = hold(Value(), written.location), .location = written.location};
    }
    merge_one(slot, merged, layer);
    if (written.constant) constant = &written;
  }
  if (!forgiven.empty() && merged.back().is_container()) throw Error(forgiven.back());
  for (const Error& error : forgiven) {
    log::warning_once(error.summary(), error.message() + "; a later value takes its place", error.location());
  }
  return merged;
}

void Resolver::merge_one(const Slot& slot, std::vector<Layer>& merged, const Layer& layer) {
  using Shape = Item::Shape;
  if (merged.empty() || layer.overrides || merged.back().is_null()) {
    merged.assign(1, layer);
    return;
  }
  const Layer earlier = merged.back();
  const Shape was = earlier.shape();
  const Shape is = layer.shape();
  if (was == Shape::Scalar && is == Shape::List && config_.allow_list_over_scalar) {
    merged.back() = {.item = hold(Value::array({value_of(earlier)}), earlier.location), .location = earlier.location};
    merged.push_back(layer);
    return;
  }
  const bool scalar_may_replace =
      (was == Shape::Map ? config_.allow_scalar_over_dict : config_.allow_scalar_over_list) ||
      (config_.allow_none_override && layer.is_null());
  const bool allowed = was == is || (is == Shape::Scalar && scalar_may_replace) ||
                       (was == Shape::Scalar && is == Shape::Map && config_.allow_dict_over_scalar);
  if (!allowed) throw type_clash(slot, earlier, layer);
  if (was != is || is == Shape::Scalar) merged.clear();
  merged.push_back(layer);
}

Resolver::Slot& Resolver::add_child(Slot& parent, Value key) {
  if (parent.depth >= kDeepestSlot || slots_.size() >= kMostSlots) throw too_large(parent.layers.back().location);
  Slot& child = slots_.emplace_back();
  child.parent = &parent;
  child.key = std::move(key);
  child.depth = parent.depth + 1;
  parent.children.push_back(&child);
  return child;
}

/// A list's entries have no key.
void Resolver::add_layer(Slot& body, const Value& key, const Layer& layer) {
  const Value next = Value::integer(static_cast<int64_t>(body.children.size()));
  if (body.layers.front().shape() == Item::Shape::List) {
    add_child(body, next).layers.push_back(layer);
  } else if (const Value* position = body.positions.find(key)) {
    body.children[position->as_integer()]->layers.push_back(layer);
  } else {
    body.positions.set(key, next);
    add_child(body, key).layers.push_back(layer);
  }
}

void Resolver::expand(Slot& body) {
  if (body.expanded) return;
  check_stack();
  body.children.clear();
  body.positions = {};
  size_t expected = 0;
  for (const Layer& layer : body.layers) expected += layer.item != nullptr ? layer.item->entries.size() : 0;
  body.children.reserve(expected);
  if (body.layers.front().shape() == Item::Shape::Map) body.positions.reserve(expected);
  for (const Layer& layer : body.layers) {
    const bool named = layer.shape() == Item::Shape::Map && (layer.named || body.layers.size() > 1);
    const Item* item = layer.item;
    // A map that is referred to may have kept its keys as written, and they take effect only now.
    if (item == nullptr && named && layer.target->layers.size() == 1 && !layer.target->layers.front().named) {
      item = layer.target->layers.front().item;
    }
    if (item == nullptr) {
      expand(*layer.target);
      for (Slot* child : layer.target->children) {
        add_layer(body, child->key, {.target = child, .location = layer.location, .named = named});
      }
      continue;
    }
    for (const Item::Entry& entry : item->entries) {
      add_layer(body, named ? entry.name : entry.key,
                {.item = entry.item.get(),
                 .location = entry.location,
                 .named = named && !entry.overrides && !entry.constant,
                 .overrides = named && entry.overrides,
                 .constant = named && entry.constant});
    }
  }
  body.expanded = true;
}

const Resolver::Slot& Resolver::resolve(Slot& slot) {
  Slot& body = open(slot);
  if (body.state == Slot::State::Resolved) return body;
  if (take_settled(body)) {
    body.state = Slot::State::Resolved;
  } else {
    Visit visit(*this, body, Slot::State::Resolving);
    gather_children(body);
    visit.end_as(Slot::State::Resolved);
  }
  return body;
}

/// Gives `body` its value without making slots below it, if its files leave nothing to work out.
bool Resolver::take_settled(Slot& body) {
  const auto is_settled = [](const Layer& layer) { return layer.item != nullptr && layer.item->settled; };
  if (!std::ranges::all_of(body.layers, is_settled)) return false;
  const Layer& first = body.layers.front();
  if (body.layers.size() == 1 && (first.item->keys_are_names || !first.named)) {
    body.value = first.item->value;
    body.weight = first.item->weight;
    return true;
  }
  if (first.item->shape != Item::Shape::List) return false;
  size_t count = 0;
  for (const Layer& layer : body.layers) count += layer.item->entries.size();
  Array items;
  items.reserve(count);
  for (const Layer& layer : body.layers) {
    items.insert(items.end(), layer.item->value.as_array().begin(), layer.item->value.as_array().end());
    body.weight += layer.item->weight;
  }
  body.value = Value::array(std::move(items));
  return true;
}

void Resolver::gather_children(Slot& body) {
  expand(body);
  const bool is_map = body.layers.front().shape() == Item::Shape::Map;
  Hash entries = body.positions;
  Array items;
  body.weight = 1;
  for (Slot* child : body.children) {
    const Slot& resolved = resolve(*child);
    body.weight += resolved.weight;
    if (body.weight > kHeaviestParameter) throw too_large(child->layers.back().location);
    if (is_map) {
      entries.set(child->key, resolved.value);
    } else {
      items.push_back(resolved.value);
    }
  }
  body.value = is_map ? Value::hash(std::move(entries)) : Value::array(std::move(items));
}

Value Resolver::resolve_root(Slot& root) {
  try {
    return resolve(root).value;
  } catch (const Error& error) {
    if (!config_.group_errors || !is_missing_reference(error)) throw;
  }
  std::vector<Failure> failures;
  resolve_what_works(root, failures, kMostGroupedErrors);
  throw grouped(failures);
}

Value Resolver::working_exports(std::vector<Failure>& failures) {
  return resolve_what_works(exports_, failures, kMostSlots).value_or(Value::hash());
}

/// A map loses the keys that fail; anything else fails whole. It gives up after `most` failures.
std::optional<Value> Resolver::resolve_what_works(Slot& slot, std::vector<Failure>& failures, size_t most) {
  check_stack();
  try {
    return resolve(slot).value;
  } catch (Error& error) {
    if (slot.body != &slot || !slot.expanded || error.name() == errors::kInventoryTooLarge) {
      failures.push_back({path_of(slot), std::move(error)});
      return std::nullopt;
    }
  }
  Hash entries;
  for (Slot* child : slot.children) {
    if (failures.size() >= most) break;
    if (auto value = resolve_what_works(*child, failures, most)) entries.set(child->key, std::move(*value));
  }
  return slot.layers.front().shape() == Item::Shape::Map ? std::optional(Value::hash(std::move(entries)))
                                                         : std::nullopt;
}

}  // namespace bunraku::inventory
