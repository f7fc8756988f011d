#include "server/confinement/state_directories.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "environment/settings.h"
#include "pki/pki_files.h"
#include "server/confinement/protected_paths.h"
#include "server/console_tokens.h"
#include "store/write_queue.h"
#include "support/file_access.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stack_guard.h"

namespace bunraku::server {
namespace {

constexpr mode_t kPrivateDirectoryMode = 0750;

enum class Depth : bool { EntryOnly, WholeTree };

/// The account may have planted a link, to have root give it some other file. So only root's own symbolic links are
/// followed, a file with several names is left alone, and each step goes through a descriptor.
void chown_entry(int directory, const std::string& name, const std::string& path, const Account& account, Depth depth) {
  check_stack();
  Descriptor file(openat(directory, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return;
  if (S_ISLNK(status.st_mode) && status.st_uid == 0 && status.st_nlink == 1 && directory == AT_FDCWD) {
    file = Descriptor(open(name.c_str(), O_PATH | O_CLOEXEC));
    if (!file || fstat(file.get(), &status) != 0) return;
  }
  const bool plain = S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && status.st_nlink == 1);
  if (!plain) return;
  // A directory comes after its contents, so that the next start takes up a change that was cut short.
  if (S_ISDIR(status.st_mode) && depth == Depth::WholeTree) {
    for (const std::string& child : list_directory(fmt::format("/proc/self/fd/{}", file.get()))) {
      chown_entry(file.get(), child, join_path(path, child), account, depth);
    }
  }
  if (status.st_uid != account.user && fchownat(file.get(), "", account.user, account.group, AT_EMPTY_PATH) != 0) {
    throw system_failure(fmt::format("give the user {}", account.name), path);
  }
}

/// A path that the account can already write to keeps its owner: it may be shared, like /tmp.
void chown_unless_writable(const std::string& path, const Account& account, Depth depth) {
  if (!account.can_access(path, R_OK | W_OK)) chown_entry(AT_FDCWD, path, path, account, depth);
}

/// True if it was missing.
bool make_state_directory(const std::string& path, mode_t mode) {
  if (is_directory(path)) return false;
  make_parent_directories(path);
  make_directories(path, mode);
  return true;
}

void prepare_store_directory(const Configuration& configuration, const std::string& store) {
  const std::string directory(parent_path(store));
  const bool made = make_state_directory(directory, kPrivateDirectoryMode);
  if (!configuration.worker_account) return;
  const Account& account = *configuration.worker_account;
  const std::vector<std::string> names = list_directory(directory);
  const auto of_store = [&](const std::string& name) { return name.starts_with(base_name(store)); };
  // Whoever can write in a directory can replace all that it holds, so one that has other uses is the site's to give.
  if (made || is_within(directory, configuration.settings.string("vardir")) || std::ranges::all_of(names, of_store)) {
    chown_unless_writable(directory, account, Depth::EntryOnly);
  }
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    chown_unless_writable(store + suffix, account, Depth::EntryOnly);
  }
}

void prepare_vardir(const Configuration& configuration) {
  const Settings& settings = configuration.settings;
  const std::optional<Account>& account = configuration.worker_account;
  make_directories(settings.string("vardir"));
  if (!account) return;
  // These are made read-only for the workers, which could otherwise make them, and have root's agent load their code.
  for (const std::string& directory : agent_directories_in_vardir(configuration)) {
    const mode_t mode = directory == settings.string("ruby_cache")       ? S_IRWXU
                        : directory == settings.string("client_datadir") ? kPrivateDirectoryMode
                                                                         : 0755;
    make_state_directory(directory, mode);
  }
  chown_unless_writable(settings.string("vardir"), *account, Depth::EntryOnly);
}

/// A server whose workers were root's has left its files even in a directory that the account had from puppetserver.
/// Looking for those costs a walk of the whole tree, so only a `first_start` does.
void prepare_archive(const Configuration& configuration, const std::string& directory, bool first_start) {
  make_state_directory(directory, kPrivateDirectoryMode);
  if (!configuration.worker_account) return;
  const Account& account = *configuration.worker_account;
  struct stat status{};
  if (first_start && stat(directory.c_str(), &status) == 0 && status.st_uid == account.user) {
    chown_entry(AT_FDCWD, directory, directory, account, Depth::WholeTree);
  } else {
    chown_unless_writable(directory, account, Depth::WholeTree);
  }
}

void prepare_for_own_account(const Configuration& configuration, const Account& account) {
  const Settings& settings = configuration.settings;
  pki::make_ssl_directory(settings);
  if (configuration.holds_ca) pki::make_pki_directory(settings, settings.string("cadir"), 0755);
  if (make_state_directory(settings.string("logdir"), kPrivateDirectoryMode)) {
    chown_unless_writable(settings.string("logdir"), account, Depth::EntryOnly);
  }
  // Root has opened these, and after a reload the account must.
  for (const std::string& destination : settings.list("logdest")) {
    if (destination.starts_with('/')) chown_unless_writable(destination, account, Depth::EntryOnly);
  }
}

}  // namespace

void prepare_state_directories(const Configuration& configuration) {
  // Root's stricter umask would close the new directories above these to the account.
  const mode_t given_umask = umask(S_IWGRP | S_IWOTH);
  // The server can do without each of these, and the request that needs one then says what is wrong.
  log::attempt([&] { prepare_vardir(configuration); });
  if (const std::string store = store_file(configuration); !store.empty()) {
    log::attempt([&] { prepare_store_directory(configuration, store); });
  }
  // The queue is made last, so it shows that an earlier start got through all of these.
  const Settings& settings = configuration.settings;
  const std::string queue = WriteQueue(settings).directory();
  const bool first_start = !is_visible(queue);
  for (const std::string& directory : configuration.facts_files.directories()) {
    log::attempt([&] { prepare_archive(configuration, directory, first_start); });
  }
  for (const std::string& directory : {settings.string("bucketdir"), settings.string("reportdir"), queue}) {
    log::attempt([&] { prepare_archive(configuration, directory, first_start); });
  }
  if (configuration.own_account) prepare_for_own_account(configuration, *configuration.own_account);
  // Only a directory that is there when a worker starts is hidden from it, and tokens may be issued later.
  if (configuration.serves_console) ConsoleTokens::make_directory(settings);
  umask(given_umask);
}

}  // namespace bunraku::server
