#include "support/directories.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>

#include <algorithm>
#include "support/error.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/process.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

void walk_below(const std::string& top, const std::string& relative,
                FunctionRef<bool(const std::string&, const struct stat&)> visit) {
  check_stack();
  for (const std::string& name : list_directory(join_path(top, relative))) {
    const std::string entry = join_path(relative, name);
    const struct stat status = entry_status(join_path(top, entry));
    if (visit(entry, status) && S_ISDIR(status.st_mode)) walk_below(top, entry, visit);
  }
}

}  // namespace

bool entry_exists(const std::string& path) { return examine_path(path, Links::Keep).has_value(); }

struct stat entry_status(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) throw system_failure("examine", path);
  return status;
}

void remove_tree(const std::string& path) {
  check_stack();
  if (unlink(path.c_str()) == 0 || errno == ENOENT || errno == ENOTDIR) return;
  if (errno != EISDIR) throw system_failure("remove", path);
  if (access(path.c_str(), R_OK | W_OK | X_OK) != 0) chmod(path.c_str(), S_IRWXU);
  for (const std::string& name : list_directory(path)) remove_tree(join_path(path, name));
  if (rmdir(path.c_str()) != 0) throw system_failure("remove", path);
}

void move_entry(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return;
  if (errno != EXDEV) throw system_failure("move", from);
  // The copy has another name until it is complete, so that `to` is never partial.
  const std::string partial = to + ".partial";
  remove_tree(partial);
  const ProcessResult copied = run_process({"cp", "-a", "--", from, partial});
  if (!copied.succeeded()) throw Error("copy-failed", "cannot move {}: {}", from, trim(copied.errors));
  if (rename(partial.c_str(), to.c_str()) != 0) throw system_failure("move", from);
  remove_tree(from);
}

void walk_tree(const std::string& directory, FunctionRef<bool(const std::string&, const struct stat&)> visit) {
  walk_below(directory, "", visit);
}

bool is_symbolic_link(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

void make_symbolic_link(const std::string& target, const std::string& path) {
  if (symlink(target.c_str(), path.c_str()) != 0) throw system_failure("make the link", path);
}

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  return {target, static_cast<size_t>(std::max<ssize_t>(readlink(path.c_str(), target, sizeof target), 0))};
}

std::string read_link(const std::string& path) { return read_link_at(AT_FDCWD, path.c_str(), path); }

std::string read_link_at(int directory, const char* name, std::string_view path) {
  char target[PATH_MAX];
  const ssize_t length = readlinkat(directory, name, target, sizeof target);
  if (length < 0) throw system_failure("read the link", path);
  return {target, static_cast<size_t>(length)};
}

}  // namespace bunraku
