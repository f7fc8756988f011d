#include "deploy/pinned_modules.h"

#include "deploy/module_directories.h"
#include "support/directories.h"
#include "support/path_map.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// A directory outside the checkout is mapped below `destination` too.
std::string directory_under(const std::string& destination, const std::string& directory) {
  return absolute_path(join_path(destination, absolute_path(directory, "/")));
}

}  // namespace

std::vector<std::string> install_pinned_modules(const Settings& settings, const std::string& checkout,
                                                const std::string& destination, const std::string& control_branch,
                                                const PathMap* paths) {
  const std::string root = absolute_path(checkout);
  if (!is_file(root + "/Puppetfile")) return {};
  const Puppetfile puppetfile = [&] {
    const PathMap::Use own_paths(paths);
    return read_puppetfile({root + "/Puppetfile", root});
  }();
  Sources sources(settings);
  sources.offer_forge(puppetfile.forge);
  const EarlierPins earlier{read_lock_file(join_path(root, kLockFileName)).value_or(std::vector<LockedModule>()),
                            read_librarian_lock(root + "/Puppetfile.lock")};
  std::vector<PinnedModule> pinned =
      pin_modules(sources, puppetfile, earlier, {.root = root, .checkout = root, .control_branch = control_branch});

  std::vector<std::string> directories;
  std::vector<PinnedModule*> jobs;
  std::vector<LockedModule> entries;
  for (PinnedModule& module : pinned) {
    const std::string directory = directory_under(destination, module.pin.directory);
    if (!contains(directories, directory)) directories.push_back(directory);
    make_directories(directory);
    jobs.push_back(&module);
    entries.push_back(module.pin);
  }
  run_fetch_jobs(sources, "installing", jobs, [&](size_t index) {
    const LockedModule& pin = pinned[index].pin;
    const std::string target = join_path(directory_under(destination, pin.directory), pin.name);
    if (!entry_exists(target)) stage_module(sources, pinned[index], root, target);
    return std::string();
  });
  if (const std::string lock = join_path(destination, kLockFileName); is_file(lock)) {
    write_file_atomically(lock, lock_file_text(std::move(entries)));
  }
  return directories;
}

std::vector<Error> check_puppetfile(const std::string& path, const PathMap* paths) {
  const PathMap::Use own_paths(paths);
  std::vector<Error> problems;
  read_puppetfile({path, std::string(parent_path(path))}, problems);
  return problems;
}

}  // namespace bunraku
