#include "environment/tree_change.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <set>

#include "environment/deploy_gate.h"
#include "environment/kept_trees.h"
#include "environment/tree_pin.h"
#include "support/child.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kJournalHeading = "bunraku journal 1";
constexpr std::string_view kJournalSeparator{"\0", 1};

std::string journal_path(const std::string& root) { return join_path(deploy_state_directory(root), "journal"); }

struct JournalEntry {
  TreeMove move;
  std::string staged_inode;
};

std::string inode_text(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? std::to_string(status.st_ino) : "";
}

std::string journal_text(const std::vector<TreeMove>& moves) {
  std::vector<std::string> fields{std::string(kJournalHeading)};
  for (const TreeMove& move : moves) {
    fields.insert(fields.end(), {move.staged, move.target, move.retired, inode_text(move.staged)});
  }
  return join(fields, kJournalSeparator);
}

std::vector<JournalEntry> read_journal(const std::string& path) {
  const std::string text = read_file_if_present(path).value_or(std::string(kJournalHeading));
  const std::vector<std::string_view> fields = split(text, kJournalSeparator);
  if (fields.empty() || fields[0] != kJournalHeading) {
    throw Error("journal-too-new", "{} was written by a newer release, which must finish that deploy", path);
  }
  std::vector<JournalEntry> entries;
  for (size_t i = 1; i + 3 < fields.size(); i += 4) {
    const auto field = [&](size_t offset) { return std::string(fields[i + offset]); };
    entries.push_back({{field(0), field(1), field(2)}, field(3)});
  }
  return entries;
}

void make_move(const TreeMove& move) {
  // An exchange leaves no moment at which another tool could miss the target. Not every file system has it.
  if (renameat2(AT_FDCWD, move.staged.c_str(), AT_FDCWD, move.target.c_str(), RENAME_EXCHANGE) == 0) {
    move_entry(move.staged, move.retired);
    return;
  }
  if (entry_exists(move.target)) move_entry(move.target, move.retired);
  if (move.staged.empty()) return;
  make_parent_directories(move.target);
  move_entry(move.staged, move.target);
}

/// One call for each file system costs far less than one for each of thousands of files.
void sync_staged(const std::string& journal, const std::vector<TreeMove>& moves) {
  std::set<std::string> directories{std::string(parent_path(journal))};
  for (const TreeMove& move : moves) directories.emplace(parent_path(move.retired));
  std::set<dev_t> synced;
  for (const std::string& path : directories) {
    const Descriptor directory = open_directory(path);
    struct stat status{};
    if (!directory || fstat(directory.get(), &status) != 0) throw system_failure("sync", path);
    if (synced.insert(status.st_dev).second && syncfs(directory.get()) != 0) throw system_failure("sync", path);
  }
}

/// The directories that the moves changed, and those within the root that a move may have had to make.
void sync_moves(const std::string& root, const std::vector<TreeMove>& moves) {
  std::set<std::string> directories;
  for (const TreeMove& move : moves) {
    directories.emplace(parent_path(move.retired));
    std::string_view above = parent_path(move.target);
    while (directories.emplace(above).second && above.size() > root.size()) above = parent_path(above);
  }
  for (const std::string& path : directories) {
    if (is_directory(path)) sync_directory(path);
  }
}

/// How far each move got shows in its paths, so this may itself be cut short and repeated.
void undo_moves(const std::string& root) {
  std::vector<JournalEntry> entries = read_journal(journal_path(root));
  std::vector<TreeMove> moves;
  std::ranges::reverse(entries);
  for (const auto& [move, staged_inode] : entries) {
    moves.push_back(move);
    if (!move.staged.empty() && inode_text(move.target) == staged_inode) {
      if (entry_exists(move.staged)) move_entry(move.staged, move.retired);
      move_entry(move.target, move.staged);
    }
    if (!entry_exists(move.retired)) continue;
    remove_tree(move.target);
    move_entry(move.retired, move.target);
  }
  sync_moves(root, moves);
}

void advance_gate(const Descriptor& gate) {
  if (ftruncate(gate.get(), deploy_gate::count(gate) + 1) != 0 || fsync(gate.get()) != 0) {
    throw system_failure("record", "the deploy");
  }
}

/// Waits for running compiles to release the tree, for kDeployWaitSeconds at most.
void close_gate(const Descriptor& gate) {
  constexpr int kTriesEachSecond = 500;
  constexpr timespec kPause{.tv_nsec = 1'000'000'000 / kTriesEachSecond};
  int tries = kDeployWaitSeconds * kTriesEachSecond;
  for (const off_t part : {deploy_gate::kEntrance, deploy_gate::kInside}) {
    while (!deploy_gate::lock(gate, F_OFD_SETLK, F_WRLCK, part) && errno == EAGAIN && tries-- > 0) {
      log::show_progress("waiting for compiles to finish");
      nanosleep(&kPause, nullptr);
    }
  }
  log::show_progress("");
}

/// Returns the reason for a failure, which leaves the change unfinished. A child does the work, out of reach of the
/// signals that end this process. It inherits the gate's locks, so readers stay out until it has ended.
std::string make_moves_detached(const std::string& root, const Descriptor& gate, const std::vector<TreeMove>& moves) {
  const auto make_moves = [&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    advance_gate(gate);
    for (const TreeMove& move : moves) make_move(move);
    sync_moves(root, moves);
    advance_gate(gate);
    return std::string();
  };
  try {
    return call_in_child("the process that moves the files", make_moves, {.death_signal = 0, .own_session = true});
  } catch (const Error& error) {
    return error.message();
  }
}

void undo_unfinished_change(const std::string& root, const Descriptor& gate) {
  if (!deploy_gate::unfinished(gate)) return;
  undo_moves(root);
  advance_gate(gate);
  log::warning(fmt::format("a deploy in {} did not finish, and has been undone", root));
}

}  // namespace

std::string deploy_state_directory(const std::string& root) {
  std::string own = join_path(root, ".bunraku");
  // By the system's own calls: these paths are no code, to be traced or redirected.
  const bool in_git = access(own.c_str(), F_OK) != 0 && access(join_path(root, ".git/").c_str(), F_OK) == 0;
  return in_git ? join_path(root, ".git/bunraku") : own;
}

void change_tree(const std::string& root, const std::vector<TreeMove>& moves) {
  const std::string path = deploy_gate::path_in(deploy_state_directory(root));
  make_parent_directories(path);
  const Descriptor gate = open_file(path, O_RDWR | O_CREAT, "open", 0666);
  const std::string journal = journal_path(root);
  write_file_atomically(journal, journal_text(moves));
  sync_staged(journal, moves);
  // Readers wait while the gate is closed, so the second call is only for the leases that were taken meanwhile.
  keep_leased_trees(root, moves);
  close_gate(gate);
  keep_leased_trees(root, moves);
  const std::string failure = make_moves_detached(root, gate, moves);
  if (!failure.empty()) undo_unfinished_change(root, gate);
  unlink(journal.c_str());
  if (!failure.empty()) throw Error(errors::kDeployFailed, "{}", failure);
}

void recover_tree(const std::string& root) {
  const std::string path = deploy_gate::path_in(deploy_state_directory(root));
  const Descriptor seen(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!seen || !deploy_gate::unfinished(seen)) return;
  // The journal names paths to move, so only its owner acts on it.
  struct stat status{};
  const bool own = lstat(deploy_state_directory(root).c_str(), &status) == 0 && status.st_uid == geteuid();
  const Descriptor gate(own ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1);
  if (!gate || !deploy_gate::lock(gate, F_OFD_SETLKW, F_WRLCK, deploy_gate::kEntrance)) {
    throw Error("deploy-unfinished", "a deploy in {} was cut short; its owner must deploy again to repair it", root);
  }
  undo_unfinished_change(root, gate);
}

}  // namespace bunraku
