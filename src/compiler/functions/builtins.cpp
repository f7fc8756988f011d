#include "compiler/functions/builtins.h"

#include <algorithm>

namespace bunraku {

// Each file in this directory defines one table.
std::span<const Builtin> catalog_builtins();
std::span<const Builtin> control_builtins();
std::span<const Builtin> collection_builtins();
std::span<const Builtin> digest_builtins();
std::span<const Builtin> file_builtins();
std::span<const Builtin> logging_builtins();
std::span<const Builtin> lookup_builtins();
std::span<const Builtin> loop_builtins();
std::span<const Builtin> navigation_builtins();
std::span<const Builtin> number_builtins();
std::span<const Builtin> pattern_builtins();
std::span<const Builtin> query_builtins();
std::span<const Builtin> scan_builtins();
std::span<const Builtin> string_builtins();
std::span<const Builtin> template_builtins();
std::span<const Builtin> type_builtins();

namespace {

constexpr std::span<const Builtin> (*kBuiltinTables[])() = {
    catalog_builtins, control_builtins, collection_builtins, digest_builtins, file_builtins,    logging_builtins,
    lookup_builtins,  loop_builtins,    navigation_builtins, number_builtins, pattern_builtins, query_builtins,
    scan_builtins,    string_builtins,  template_builtins,   type_builtins,
};

}  // namespace

std::span<const Builtin> find_builtin(std::string_view name) {
  const auto is_wanted = [&](const Builtin& builtin) { return builtin.name == name; };
  for (const auto table_of : kBuiltinTables) {
    const std::span<const Builtin> table = table_of();
    const auto first = std::ranges::find_if(table, is_wanted);
    if (first != table.end()) return {first, std::find_if_not(first, table.end(), is_wanted)};
  }
  return {};
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const auto table_of : kBuiltinTables) {
    for (const Builtin& builtin : table_of()) {
      if (names.empty() || names.back() != builtin.name) names.emplace_back(builtin.name);
    }
  }
  return names;
}

}  // namespace bunraku
