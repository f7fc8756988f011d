#include "engine/types/service/unit_files.h"
#include "engine/types/service/unit_states.h"
#include "targets.h"

namespace bunraku::fuzz {

bool units(std::string_view input) {
  succeeds([&] { engine::plain_unit_name(input); });
  bool named = false;
  return succeeds([&] { named = !engine::LoadedUnit::parse(input).drop_in_directories.empty(); }) && named;
}

}  // namespace bunraku::fuzz
