#include "engine/types/service/unit_files.h"

#include <algorithm>
#include <array>

#include "engine/tools.h"
#include "engine/types/service/unit_states.h"
#include "support/files.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// Where packages and manifests put units. The first wins.
constexpr std::array kUnitDirectories{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system",
                                      "/usr/lib/systemd/system", "/lib/systemd/system"};

/// From the output of `systemctl show`.
std::string shown_property(std::string_view shown, std::string_view name) {
  for (const std::string_view line : output_lines(shown)) {
    if (line.starts_with(fmt::format("{}=", name))) return std::string(line.substr(name.size() + 1));
  }
  return "";
}

/// The unit's own name, and that of its template if it has one.
std::vector<std::string> unit_file_names(std::string_view unit) {
  std::vector<std::string> names{std::string(unit)};
  const size_t at = unit.find('@');
  if (at != std::string_view::npos)
    names.push_back(fmt::format("{}@{}", unit.substr(0, at), unit.substr(unit.rfind('.'))));
  return names;
}

/// For a-b@c.service: its own, and those of a-b@.service, a-.service and every service.
std::vector<std::string> drop_in_directories(std::string_view unit) {
  const std::string_view suffix = unit.substr(unit.rfind('.'));
  std::vector<std::string> names = unit_file_names(unit);
  for (size_t dash = unit.find('-'); dash < unit.find('@'); dash = unit.find('-', dash + 1)) {
    names.push_back(fmt::format("{}{}", unit.substr(0, dash + 1), suffix));
  }
  names.emplace_back(suffix.substr(1));
  std::vector<std::string> directories;
  for (const char* directory : kUnitDirectories) {
    for (const std::string& name : names) directories.push_back(join_path(directory, name + ".d"));
  }
  return directories;
}

bool has_other_unit_file(std::string_view unit, const std::string& loaded) {
  for (const std::string& name : unit_file_names(unit)) {
    for (const char* directory : kUnitDirectories) {
      if (const auto path = real_path_of(join_path(directory, name))) return path != real_path_of(loaded);
    }
  }
  return false;
}

/// A drop-in that another of its name overrides counts too, which costs only a reload.
bool has_other_drop_in(std::string_view unit, std::string_view loaded) {
  std::vector<std::optional<std::string>> known;
  for (const std::string_view path : split(loaded, " ")) known.push_back(real_path_of(std::string(path)));
  for (const std::string& directory : drop_in_directories(unit)) {
    for (const std::string& name : list_directory(directory)) {
      if (name.ends_with(".conf") && !contains(known, real_path_of(join_path(directory, name)))) return true;
    }
  }
  return false;
}

}  // namespace

bool needs_daemon_reload(const std::string& service) {
  const std::string shown =
      ask_systemd({"systemctl", "show", "--property=NeedDaemonReload,Id,Names,FragmentPath,DropInPaths", "--", service})
          .output;
  if (contains(shown, "NeedDaemonReload=yes")) return true;
  // systemd compares only the files and directories that it found at its last reload.
  const std::string names = shown_property(shown, "Names");
  const std::string drop_ins = shown_property(shown, "DropInPaths");
  const std::string id = shown_property(shown, "Id");
  return contains(id, ".") && (has_other_unit_file(id, shown_property(shown, "FragmentPath")) ||
                               std::ranges::any_of(split(names, " "), [&](std::string_view name) {
                                 return contains(name, ".") && has_other_drop_in(name, drop_ins);
                               }));
}

std::string without_alias(const std::string& service) {
  const std::optional<std::string> unit = plain_unit_name(service);
  if (!unit) return service;
  const std::string id = shown_property(ask_systemd({"systemctl", "show", "--property=Id", "--", *unit}).output, "Id");
  return id.empty() || id == *unit ? service : id;
}

bool has_mask_in(std::string_view root, const std::string& service) {
  return real_path_of(fmt::format("{}/systemd/system/{}", root, full_unit_name(service))) == "/dev/null";
}

}  // namespace bunraku::engine
