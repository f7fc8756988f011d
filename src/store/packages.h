#pragma once

#include <string_view>

#include "store/database.h"

// The list of installed packages that an agent may send among its facts. Like PuppetDB, the store keeps it apart.
namespace bunraku {

/// Its value is `{"packages": [[NAME, VERSION, PROVIDER], ...]}`.
constexpr std::string_view kPackagesFact = "_puppet_inventory_1";

/// Whether it is three strings that are short enough for PostgreSQL to index.
bool is_package_entry(const Value& entry);

/// Takes that fact out of `facts`, and gives its well-formed entries: sorted, and each once.
Array take_packages(Hash& facts);

/// Inside a `write`: makes what `take_packages` gave the node's rows of `node_packages`.
void update_packages(Database& database, const Value& node_id, const Array& packages);

}  // namespace bunraku
