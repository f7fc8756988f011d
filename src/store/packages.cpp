#include "store/packages.h"

#include <algorithm>

#include "support/ranges.h"

namespace bunraku {

bool is_package_entry(const Value& entry) {
  constexpr size_t kLongestPart = 800;
  const auto fits = [](const Value& part) {
    return part.is_string() && storable_text(part.as_string()).size() <= kLongestPart;
  };
  return entry.is_array() && entry.as_array().size() == 3 && std::ranges::all_of(entry.as_array(), fits);
}

Array take_packages(Hash& facts) {
  const Array entries = facts.get(kPackagesFact).get("packages").array_or_empty();
  facts.erase(kPackagesFact);
  std::vector<std::vector<std::string>> packages;
  for (const Value& entry : entries) {
    if (!is_package_entry(entry)) continue;
    packages.push_back(strings_of(entry.as_array(), [](const Value& part) { return storable_text(part.as_string()); }));
  }
  sort_unique(packages);
  return vector_of<Value>(packages, Value::strings);
}

void update_packages(Database& database, const Value& node_id, const Array& packages) {
  Hash stored;
  database.each_row("SELECT package_name, version, provider FROM node_packages WHERE node_id = $1", {node_id},
                    [&](const Database::Row& row) { stored.set(Value::array(row), Value::boolean(false)); });
  std::vector<Database::Row> added;
  for (const Value& package : packages) {
    const Array& parts = package.as_array();
    if (!stored.contains(package)) added.push_back({node_id, parts[0], parts[1], parts[2]});
    stored.set(package, Value::boolean(true));
  }
  database.insert("INSERT INTO node_packages (node_id, package_name, version, provider)", added);
  for (const auto& [package, kept] : stored) {
    if (kept.truthy()) continue;
    const Array& parts = package.as_array();
    database.execute(
        "DELETE FROM node_packages WHERE node_id = $1 AND package_name = $2 AND version = $3 AND provider = $4",
        {node_id, parts[0], parts[1], parts[2]});
  }
}

}  // namespace bunraku
