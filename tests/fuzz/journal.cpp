#include "engine/files/overwrite.h"
#include "engine/refresh_log.h"
#include "targets.h"

namespace bunraku::fuzz {

bool journal(std::string_view input) {
  bool has_refreshes = false;
  succeeds([&] { has_refreshes = !engine::RefreshLog::parse(input, "log").pending.empty(); });
  const bool is_undo_record = succeeds([&] { engine::UndoRecord::parse(input, "record").explains(input); });
  return has_refreshes || is_undo_record;
}

}  // namespace bunraku::fuzz
