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
  std::ranges::reverse(path);
  return path;
}

std::string Resolver::name_of(const Slot& slot) const { return join(path_of(slot), config_.delimiter); }

Error Resolver::located(Error error, Location location) const {
  error.at(location);
  if (const std::string path = lineage_.path_to(error.location()); !path.empty())
    error.note("path of classes: " + path);
  return error;
}

Error Resolver::cycle_through(const Slot& slot) const {
  const std::vector<const Slot*> cycle(std::find(visiting_.begin(), visiting_.end(), &slot), visiting_.end());
  const auto location_of = [](const Slot& link) {
    const auto refers = [](const Layer& layer) { return layer.item == nullptr || !layer.item->settled; };
    const auto found = std::find_if(link.layers.rbegin(), link.layers.rend(), refers);
    return found != link.layers.rend() ? found->location : Location();
  };
  std::string chain;
  for (const Slot* link : cycle) chain += name_of(*link) + " -> ";
  Error error =
      located(Error("inventory-reference-cycle", "references go round in a cycle: {}{}", chain, name_of(slot)),
              location_of(slot));
  for (const Slot* link : cycle) {
    if (link != &slot) error.note(fmt::format("'{}' is set here", name_of(*link)), location_of(*link));
  }
  return error;
}

Error Resolver::type_clash(const Slot& slot, const Layer& earlier, const Layer& later) const {
  const std::string_view was = shape_in_words(earlier.shape(), false);
  return located(Error("inventory-type-clash", "'{}' cannot be {} here, since it is already {}", name_of(slot),
                       shape_in_words(later.shape(), later.is_null()), was),
                 later.location)
      .note(fmt::format("it becomes {} here{}", was, through_classes(lineage_.path_to(earlier.location))),
            earlier.location)
      .note(fmt::format("to replace it, write {}{}", config_.dict_key_override_prefix, python_str(slot.key)));
}

Error Resolver::changed_constant(const Slot& slot, const Layer& constant, const Layer& later) const {
  return located(Error("inventory-constant-changed", "'{}' is a constant, and cannot be set again", name_of(slot)),
                 later.location)
      .note("it is made one here" + through_classes(lineage_.path_to(constant.location)), constant.location);
}

Error Resolver::missing_reference(std::string_view text, Location location) const {
  const std::string holder = visiting_.empty() ? "" : fmt::format(" in '{}'", name_of(*visiting_.back()));
  return located(Error(errors::kInventoryMissingReference, "cannot resolve {}{}{}{}", config_.reference_sentinels.open,
                       text, config_.reference_sentinels.close, holder),
                 location);
}

Error Resolver::too_large(Location location) const {
  return located(Error(errors::kInventoryTooLarge, "references make this value too large or too deep")
                     .note("a value may hold itself, or others that double in size at each step"),
                 location);
}

Error Resolver::grouped(const std::vector<Failure>& failures) {
  Error first = failures.front().error;
  std::vector<std::string> reported{first.summary()};
  for (const auto& [path, error] : failures) {
    if (contains(reported, error.summary())) continue;
    reported.push_back(error.summary());
    first.note("also: " + error.message(), error.location());
  }
  return first;
}

}  // namespace bunraku::inventory
