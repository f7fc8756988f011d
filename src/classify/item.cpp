#include "classify/item.h"

#include "classify/config.h"
#include "classify/python_text.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "value/key_locations.h"
#include "value/nested.h"

namespace bunraku::inventory {
namespace {

/// Works out the rest of a container from its shape and entries.
void complete_container(Item& container) {
  for (const Item::Entry& entry : container.entries) {
    container.settled = container.settled && entry.item->settled;
    container.weight += entry.item->weight;
    if (container.shape == Item::Shape::Map && (!entry.item->keys_are_names || entry.key != entry.name)) {
      container.keys_are_names = false;
    }
  }
  if (!container.settled) return;
  if (container.shape == Item::Shape::List) {
    container.value = array_from(container.entries, [&](const Item::Entry& entry) { return entry.item->value; });
  } else {
    Hash values;
    values.reserve(container.entries.size());
    for (const Item::Entry& entry : container.entries) values.set(entry.key, entry.item->value);
    container.settled = values.size() == container.entries.size();
    if (container.settled) container.value = Value::hash(std::move(values));
  }
}

}  // namespace

Ref<const Item> ItemBuilder::build(const Value& value, Location location) {
  if (!value.is_array() && !value.is_hash()) return build_scalar(value, location);
  Ref<const Item>& known = shared_[value.identity()];
  if (!known) known = build_container(value, location);
  return known;
}

Ref<const Item> ItemBuilder::map_of(std::vector<Item::Entry> entries) {
  const auto map = make_ref<Item>();
  map->shape = Item::Shape::Map;
  map->entries = std::move(entries);
  complete_container(*map);
  return map;
}

Ref<const Item> ItemBuilder::build_scalar(const Value& value, Location location) const {
  const auto item = make_ref<Item>();
  constexpr size_t kBytesPerValue = 32;
  if (value.is_string()) item->weight += value.as_string().size() / kBytesPerValue;
  item->value = value;
  if (config_ == nullptr || !value.is_string() || !has_sentinels(value.as_string(), *config_)) return item;
  item->pieces = located_at(location, [&] { return parse_pieces(value.as_string(), *config_); });
  if (item->pieces.size() == 1 && item->pieces.front().sort == Piece::Sort::Literal) {
    item->value = Value::string(item->pieces.front().text);
  } else {
    item->shape = Item::Shape::Expression;
    item->settled = false;
  }
  return item;
}

Ref<const Item> ItemBuilder::build_container(const Value& value, Location location) {
  check_stack();
  const auto container = make_ref<Item>();
  container->shape = value.is_hash() ? Item::Shape::Map : Item::Shape::List;
  const size_t count = value.is_hash() ? value.as_hash().size() : value.as_array().size();
  container->entries.resize(count);
  for (size_t position = 0; position < count; ++position) {
    Item::Entry& entry = container->entries[position];
    entry.location = locations_ != nullptr ? locations_->of_entry(value, position) : location;
    if (value.is_hash()) {
      entry.key = value.as_hash().entry(position).key;
      name_entry(entry);
    }
    entry.item =
        build(value.is_hash() ? value.as_hash().entry(position).value : value.as_array()[position], entry.location);
  }
  complete_container(*container);
  return container;
}

void ItemBuilder::name_entry(Item::Entry& entry) const {
  entry.name = entry.key;
  if (config_ == nullptr) return;
  if (entry.key.is_array() || entry.key.is_hash()) {
    throw Error("inventory-bad-key", "a key here is a list or a map")
        .at(entry.location)
        .note("YAML reads {{ name }} as a map unless it is in quotes");
  }
  if (!entry.key.is_string()) entry.name = Value::string(python_str(entry.key));
  std::string_view name = entry.name.as_string();
  const auto take_prefix = [&](std::string_view prefix, bool& flag) {
    if (name.size() <= prefix.size() || !name.starts_with(prefix)) return false;
    name.remove_prefix(prefix.size());
    return flag = true;
  };
  while (take_prefix(config_->dict_key_override_prefix, entry.overrides) ||
         take_prefix(config_->dict_key_constant_prefix, entry.constant)) {
  }
  if (entry.overrides || entry.constant) entry.name = Value::string(name);
}

}  // namespace bunraku::inventory
