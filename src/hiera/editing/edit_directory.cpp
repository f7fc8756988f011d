#include "hiera/editing/edit_directory.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "support/directories.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/log.h"
#include "support/process.h"
#include "support/scratch.h"

namespace bunraku::eyaml {
namespace {

constexpr std::string_view kEditPrefix = "eyaml-edit-";

std::string home_for_plain_text() {
  for (const std::string& path : {environment_variable("XDG_RUNTIME_DIR").value_or(""), std::string("/dev/shm")}) {
    if (path.starts_with('/') && access(path.c_str(), W_OK | X_OK) == 0) return path;
  }
  return temporary_directory();
}

/// An editor that is being ended may still add a file. Once the directory is gone, it cannot.
void remove_edit(const std::string& path) {
  constexpr int kAttempts = 100;
  for (int attempt = 1; attempt < kAttempts; ++attempt) {
    if (succeeds([&] { remove_tree(path); })) return;
  }
  log::attempt([&] { remove_tree(path); });
}

/// An empty one may be another edit's, which has yet to lock it.
void remove_abandoned_edits(const std::string& home) {
  for (const std::string& name : list_directory(home)) {
    const std::string path = join_path(home, name);
    struct stat status{};
    if (!name.starts_with(kEditPrefix) || lstat(path.c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || list_directory(path).empty()) continue;
    if (const Descriptor directory = open_directory(path); directory && try_lock(directory, path)) remove_edit(path);
  }
}

}  // namespace

EditDirectory::EditDirectory(FunctionRef<void(const std::string&)> on_kill) {
  const std::string home = home_for_plain_text();
  log::attempt([&] { remove_abandoned_edits(home); });
  path_ = join_path(home, kEditPrefix) + "XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) throw system_failure("create a directory in", home);
  lock_ = lock_directory(path_);

  Pipe lifeline = Pipe::open();
  Pipe ready = Pipe::open();
  const auto remove_when_orphaned = [&] {
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) (void)std::signal(number, SIG_IGN);
    lifeline.writer = Descriptor();
    ready.writer = Descriptor();
    read_all(lifeline.reader.get(), "a pipe");
    log::attempt([&] { on_kill(path_); });
    remove_edit(path_);
    return 0;
  };
  remover_.emplace(remove_when_orphaned, ChildOptions{.death_signal = 0, .own_session = true});
  // No plain text is written until the child is out of reach of the signals that may end us.
  ready.writer = Descriptor();
  read_all(ready.reader.get(), "a pipe");
  lifeline_ = std::move(lifeline.writer);
}

EditDirectory::~EditDirectory() {
  remove_edit(path_);
  // Before the pipe closes, which it would take for our death.
  remover_.reset();
}

}  // namespace bunraku::eyaml
