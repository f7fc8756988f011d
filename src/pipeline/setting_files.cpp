#include "pipeline/setting_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>

#include "engine/files/path_handle.h"
#include "engine/types/account_database.h"
#include "support/error.h"
#include "support/files.h"

namespace bunraku {
namespace {

bool names_a_directory(std::string_view setting) { return setting.ends_with("dir") || setting.ends_with("dest"); }

/// Without the service's account, as on most agents, `service` means root.
uid_t chosen_owner(const Settings& settings, const FileOptions& options, uid_t present) {
  if (options.owner.empty()) return present;
  return options.owner == "root" ? 0 : engine::resolve_uid(settings.value("user")).value_or(0);
}

gid_t chosen_group(const Settings& settings, const FileOptions& options, gid_t present) {
  if (options.group.empty()) return present;
  return options.group == "root" ? 0 : engine::resolve_gid(settings.value("group")).value_or(present);
}

void enforce_on_path(const Settings& settings, std::string_view setting, const FileOptions& options) {
  const std::string path = settings.string(setting);
  if (path.empty()) return;
  if (names_a_directory(setting)) make_parent_directories(path);
  const std::optional<engine::PathHandle> handle = engine::PathHandle::find(path, {.follow_last = true});
  if (!handle) return;
  // Private at first, in case that is what the mode asks for.
  if (names_a_directory(setting) && !handle->status()) handle->make_directory(options.mode ? S_IRWXU : 0755);
  const std::optional<engine::FileStatus> status = handle->status();
  // /dev/null is a way to turn a record off.
  if (!status || (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))) return;
  if (geteuid() == 0) {
    const uid_t owner = chosen_owner(settings, options, status->st_uid);
    const gid_t group = chosen_group(settings, options, status->st_gid);
    if (owner != status->st_uid || group != status->st_gid) handle->set_owner(owner, group);
  }
  if (!options.mode) return;
  // As for a `file` resource, whoever may read a directory may enter it.
  const mode_t mode = *options.mode | (S_ISDIR(status->st_mode) ? (*options.mode & 0444U) >> 2U : 0);
  if (mode != (status->st_mode & 07777U)) handle->set_mode(mode);
}

}  // namespace

void enforce_file_options(const Settings& settings) {
  for (const std::string& setting : settings.with_file_options()) {
    const FileOptions options = settings.file_options(setting);
    try {
      enforce_on_path(settings, setting, options);
    } catch (Error& error) {
      throw error.prefix(fmt::format("the setting '{}'", setting));
    }
  }
}

}  // namespace bunraku
