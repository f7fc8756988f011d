#include "engine/types/service/unit_files.h"

#include <algorithm>
#include <array>

#include "engine/tools.h"
#include "engine/types/service/unit_states.h"
#include "support/clock.h"
#include "support/directories.h"
#include "support/error.h"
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
std::vector<std::string> drop_in_directories_of(std::string_view unit) {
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

bool has_other_unit_file(const LoadedUnit& unit) {
  for (const std::string& file : unit.possible_files) {
    if (const auto path = real_path_of(file)) return path != real_path_of(unit.file);
  }
  return false;
}

/// A drop-in that another of its name overrides counts too, which costs only a reload.
bool has_other_drop_in(const LoadedUnit& unit) {
  std::vector<std::optional<std::string>> known;
  for (const std::string_view path : split(unit.drop_ins, " ")) known.push_back(real_path_of(std::string(path)));
  for (const std::string& directory : unit.drop_in_directories) {
    for (const std::string& name : list_directory(directory)) {
      if (name.ends_with(".conf") && !contains(known, real_path_of(join_path(directory, name)))) return true;
    }
  }
  return false;
}

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

/// When systemd last read its units, by the clock of files. An old systemd tells only when it started.
double time_of_last_reload() {
  const std::string shown =
      ask_systemd({"systemctl", "show", "--property=UnitsLoadTimestampMonotonic,UserspaceTimestampMonotonic"}).output;
  double microseconds = 0;
  for (const char* name : {"UnitsLoadTimestampMonotonic", "UserspaceTimestampMonotonic"})
    microseconds = std::max(microseconds, std::strtod(shown_property(shown, name).c_str(), nullptr));
  return seconds_of(now()) - (monotonic_seconds() - (microseconds / 1e6));
}

/// systemd goes by the time of modification, which `cp -p`, an archive or a package can leave in the past.
bool has_backdated_file(std::string_view paths) {
  constexpr double kClockTick = 0.01;
  std::optional<double> reloaded;
  for (const std::string_view path : split(paths, " ")) {
    struct stat status{};
    if (stat(std::string(path).c_str(), &status) != 0) continue;
    const double modified = seconds_of(status.st_mtim);
    const double changed = seconds_of(status.st_ctim);
    if (changed <= modified) continue;
    if (!reloaded) reloaded = time_of_last_reload();
    if (modified < *reloaded && changed + kClockTick > *reloaded) return true;
  }
  return false;
}

/// Whether a link at `path` leads to a unit file that systemd would not find without it.
bool links_to_outside_file(const std::string& path) {
  const std::optional<std::string> target = real_path_of(path);
  return target && is_file(*target) && std::ranges::none_of(kUnitDirectories, [&](const char* directory) {
           return real_path_of(directory) == parent_path(*target);
         });
}

}  // namespace

LoadedUnit LoadedUnit::parse(std::string_view shown) {
  LoadedUnit unit{.file = shown_property(shown, "FragmentPath"), .drop_ins = shown_property(shown, "DropInPaths")};
  const std::string id = shown_property(shown, "Id");
  if (!contains(id, ".")) return unit;
  for (const std::string& name : unit_file_names(id)) {
    for (const char* directory : kUnitDirectories) unit.possible_files.push_back(join_path(directory, name));
  }
  const std::string names = shown_property(shown, "Names");
  for (const std::string_view name : split(names, " ")) {
    if (!contains(name, ".")) continue;
    for (std::string& path : drop_in_directories_of(name)) unit.drop_in_directories.push_back(std::move(path));
  }
  return unit;
}

bool needs_daemon_reload(const std::string& service) {
  const std::string shown =
      ask_systemd({"systemctl", "show", "--property=NeedDaemonReload,Id,Names,FragmentPath,DropInPaths", "--", service})
          .output;
  if (contains(shown, "NeedDaemonReload=yes")) return true;
  // systemd compares only the files and directories that it found at its last reload.
  const LoadedUnit unit = LoadedUnit::parse(shown);
  return !unit.possible_files.empty() &&
         (has_other_unit_file(unit) || has_backdated_file(unit.file + " " + unit.drop_ins) || has_other_drop_in(unit));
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

void require_room_for_mask(const std::string& service) {
  const std::string path = join_path(kUnitDirectories.front(), full_unit_name(service));
  if (is_file(path) && !is_symbolic_link(path))
    throw Error("service-unmaskable", "cannot mask {}: its unit file is {}, where the mask would go", service, path);
}

void keeping_links_to(const std::string& service, FunctionRef<void()> disable) {
  std::vector<std::pair<std::string, std::string>> links;
  for (const std::string& name : unit_file_names(full_unit_name(service))) {
    for (const char* directory : {"/etc/systemd/system", "/run/systemd/system"}) {
      const std::string path = join_path(directory, name);
      if (is_symbolic_link(path) && links_to_outside_file(path)) links.emplace_back(path, read_link(path));
    }
  }
  disable();
  std::erase_if(links, [](const auto& link) { return path_exists(link.first); });
  for (const auto& [path, target] : links) make_symbolic_link(target, path);
  if (!links.empty()) run_tool({"systemctl", "daemon-reload"});
}

}  // namespace bunraku::engine
