#pragma once

#include <string>
#include <string_view>

#include "classify/inventory.h"

namespace bunraku::inventory {

/// As data: the node's tree of classes, the lines that add and remove each application, and for each value the lines
/// that set, add to and override it. With a `key`, which is written as in a reference, only that parameter is
/// explained, and no application. Throws Error if there is no such parameter.
Value explain_node(const InventoryNode& node, const Config& config, std::string_view key);
/// The same for people.
std::string explanation_text(const Value& explanation);

}  // namespace bunraku::inventory
