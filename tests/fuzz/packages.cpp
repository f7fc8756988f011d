#include "engine/types/package/dnf_output.h"
#include "engine/types/package/zypper_output.h"
#include "targets.h"

namespace bunraku::fuzz {

bool packages(std::string_view input) {
  size_t found = 0;
  succeeds([&] { found += engine::parse_dnf_list(input).size(); });
  succeeds([&] { found += engine::parse_dnf4_groups(input).size(); });
  succeeds([&] { found += engine::parse_dnf5_groups(input, false).size(); });
  succeeds([&] { found += engine::parse_dnf_members(input).size(); });
  succeeds([&] { found += engine::parse_zypper_updates(input).size(); });
  succeeds([&] { found += engine::parse_zypper_search(input).size(); });
  engine::RpmUpdates updates;
  succeeds([&] { engine::parse_dnf_updates(input, updates); });
  return found > 0 || !updates.newer.empty();
}

}  // namespace bunraku::fuzz
