// The Resolver's errors. They name keys, files and lines but never values, which may be secrets.

#include <algorithm>

#include "classify/python_text.h"
#include "classify/resolver.h"
#include "support/text.h"

namespace bunraku::inventory {
namespace {

std::string_view shape_in_words(Item::Shape shape, bool is_null) {
  if (is_null) return "null";
  return shape == Item::Shape::Map ? "a map" : shape == Item::Shape::List ? "a list" : "a scalar";
}

std::string through_classes(const std::string& path) { return path.empty() ? "" : ", through " + path; }

}  // namespace

bool is_missing_reference(const Error& error) {
  return error.name() == errors::kInventoryMissingReference || error.name() == errors::kInventoryNoFacts;
}

Path Resolver::path_of(const Slot& slot) {
  Path path;
  for (const Slot* step = &slot; step->parent != nullptr; step = step->parent) path.push_back(python_str(step->key));
  std::reverse(path.begin(), path.end());
  return path;
}

std::string Resolver::name_of(const Slot& slot) const { return join(path_of(slot), config_.delimiter); }

Error Resolver::placed(Error error, Location place) const {
  error.at(place);
  if (const std::string path = lineage_.path_to(error.location()); !path.empty())
    error.note("path of classes: " + path);
  return error;
}

Error Resolver::cycle_through(const Slot& slot) const {
  const std::vector<const Slot*> cycle(std::find(visiting_.begin(), visiting_.end(), &slot), visiting_.end());
  const auto place_of = [](const Slot& link) {
    const auto refers = [](const Layer& layer) { return layer.item == nullptr || !layer.item->settled; };
    const auto found = std::find_if(link.layers.rbegin(), link.layers.rend(), refers);
    return found != link.layers.rend() ? found->place : Location();
  };
  std::string chain;
  for (const Slot* link : cycle) chain += name_of(*link) + " -> ";
  Error error = placed(Error("inventory-reference-cycle", "references go round in a cycle: {}{}", chain, name_of(slot)),
                       place_of(slot));
  for (const Slot* link : cycle) {
    if (link != &slot) error.note(fmt::format("'{}' is set here", name_of(*link)), place_of(*link));
  }
  return error;
}

Error Resolver::type_clash(const Slot& slot, const Layer& earlier, const Layer& later) const {
  const std::string_view was = shape_in_words(earlier.shape(), false);
  return placed(Error("inventory-type-clash", "'{}' cannot be {} here, since it is already {}", name_of(slot),
                      shape_in_words(later.shape(), later.is_null()), was),
                later.place)
      .note(fmt::format("it becomes {} here{}", was, through_classes(lineage_.path_to(earlier.place))), earlier.place)
      .note(fmt::format("to replace it, write {}{}", config_.dict_key_override_prefix, python_str(slot.key)));
}

Error Resolver::changed_constant(const Slot& slot, const Layer& constant, const Layer& later) const {
  return placed(Error("inventory-constant-changed", "'{}' is a constant, and cannot be set again", name_of(slot)),
                later.place)
      .note("it is made one here" + through_classes(lineage_.path_to(constant.place)), constant.place);
}

Error Resolver::missing_reference(std::string_view text, Location place) const {
  const std::string holder = visiting_.empty() ? "" : fmt::format(" in '{}'", name_of(*visiting_.back()));
  return placed(Error(errors::kInventoryMissingReference, "cannot resolve {}{}{}{}", config_.reference_sentinels.open,
                      text, config_.reference_sentinels.close, holder),
                place);
}

Error Resolver::too_large(Location place) const {
  return placed(Error(errors::kInventoryTooLarge, "references make this value too large or too deep")
                    .note("a value may hold itself, or others that double in size at each step"),
                place);
}

Error Resolver::grouped(const std::vector<Failure>& failures) {
  Error first = failures.front().error;
  std::vector<std::string> told{first.summary()};
  for (const auto& [path, error] : failures) {
    if (contains(told, error.summary())) continue;
    told.push_back(error.summary());
    first.note("also: " + error.message(), error.location());
  }
  return first;
}

}  // namespace bunraku::inventory
