#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/function_ref.h"

namespace bunraku::engine {

/// What systemd has loaded of a unit, and where it would look for more.
struct LoadedUnit {
  /// From the output of `systemctl show`. It reads no file.
  static LoadedUnit parse(std::string_view shown);

  std::string file;
  std::string drop_ins;  ///< Their paths, between spaces.
  /// These are empty unless it names a unit. Of the files, the first that exists wins.
  std::vector<std::string> possible_files;
  std::vector<std::string> drop_in_directories;
};

/// Whether a start of this service would ignore a unit file or drop-in that is on disk.
bool needs_daemon_reload(const std::string& service);

/// The unit behind an alias. Any other service keeps its name.
std::string without_alias(const std::string& service);

/// Whether there is a mask for the service in "/etc" or "/run", even if `is-enabled` tells of something before it.
bool has_mask_in(std::string_view root, const std::string& service);

/// Throws Error if the unit's own file is where its mask would go.
void require_room_for_mask(const std::string& service);

/// Calls `disable`, and puts back the link through which systemd finds a unit file that is kept elsewhere, which
/// `systemctl disable` removes with the others.
void keeping_links_to(const std::string& service, FunctionRef<void()> disable);

}  // namespace bunraku::engine
