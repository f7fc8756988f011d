#include "deploy/control_files.h"

#include <algorithm>

#include "deploy/git.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {
namespace {

bool is_listed_directory(const ListedFile& file) { return file.type == ListedFile::Type::Directory; }

/// A stale lock is rewritten by the deploy itself, so its difference from the commit is nobody's edit.
bool is_edited(const std::string& root, const ListedFile& file) {
  return file.path != kLockFileName && !is_as_listed(root, file);
}

bool holds_any_file(const std::string& root) {
  bool found = false;
  walk_tree(root, [&](const std::string& path, const struct stat& status) {
    if (is_deploy_file(path)) return false;
    found = found || !S_ISDIR(status.st_mode);
    return !found;
  });
  return found;
}

}  // namespace

bool is_deploy_file(std::string_view path) {
  return path == ".git" || path == ".bunraku" || path == ".r10k-deploy.json";
}

ControlFiles::ControlFiles(Change& change, const GitMirror& mirror, LockedModule pin, bool force)
    : change_(change), mirror_(mirror), force_(force), new_{std::move(pin), false, {}}, checkout_(change.root()) {
  std::optional<Record> record = read_record(change.state_path(kControlRecordName));
  const std::string head = checked_out_commit(change.root());
  // Another tool may have moved the checkout since.
  if (record && !head.empty() && head != record->pin.commit && mirror.commit_of(head)) record.reset();
  old_ = record ? record->files : deployed_files();
  for (const ListedFile& file : old_) old_by_path_.emplace(file.path, &file);
  const bool current = record && record->pin.commit == new_.pin.commit && record->pin.git == new_.pin.git;
  const auto edited = [&](const ListedFile& file) { return !is_as_listed(change.root(), file); };
  if (current && head == new_.pin.commit && std::ranges::none_of(old_, edited)) {
    new_.files = old_;
  } else {
    stage_commit();
  }
  for (const ListedFile& file : new_.files) new_paths_.insert(file.path);
}

void ControlFiles::stage_commit() {
  checkout_ = change_.stage(live("checkout"));
  mirror_.check_out(new_.pin.commit, checkout_);
  new_.files = list_files(checkout_);
}

/// For a directory without a record: the files of the commit that r10k, or anybody, checked out there.
Listing ControlFiles::deployed_files() {
  const std::string& root = change_.root();
  if (!holds_any_file(root)) return {};
  const std::string head(entry_exists(live(".git")) ? trim(run_git_in(root, {"rev-parse", "HEAD"}).output) : "");
  if (is_commit_id(head) && mirror_.commit_of(head)) {
    const std::string directory = change_.stage(live("checkout"));
    mirror_.check_out(head, directory);
    return list_files(directory);
  }
  if (!force_) {
    throw Error("local-edits", "{} is there, and is not at any commit of {}", root, new_.pin.git)
        .note("nothing was changed; move it away, or discard it with --force");
  }
  took_over_ = true;
  return {};
}

bool ControlFiles::tracks(const std::string& path) const {
  return new_paths_.contains(without_prefix(path, join_path(change_.root(), "")));
}

void ControlFiles::refuse_edits(const std::vector<std::string>& paths) const {
  if (force_ || paths.empty()) return;
  throw Error("local-edits", "{} has local changes: {}", change_.root(), some_names(paths))
      .note("nothing was changed; move them away, or discard them with --force");
}

/// From the deepest up, so that a directory goes if everything in it does.
void ControlFiles::plan_removals() {
  StringMap<bool> new_is_directory;
  for (const ListedFile& file : new_.files) new_is_directory.emplace(file.path, is_listed_directory(file));
  std::vector<std::string> edits;
  for (size_t count = old_.size(); count > 0; --count) {
    const ListedFile* file = &old_[count - 1];
    const std::string path = live(file->path);
    const auto successor = new_is_directory.find(file->path);
    if (successor != new_is_directory.end() && successor->second == is_listed_directory(*file)) continue;
    if (!change_.holds(path)) continue;
    if (is_listed_directory(*file)) {
      const std::vector<std::string> names = list_directory(path);
      const auto stays = [&](const std::string& name) { return change_.holds(join_path(path, name)); };
      if (std::ranges::any_of(names, stays)) continue;
    }
    if (is_edited(change_.root(), *file)) edits.push_back(file->path);
    change_.remove(path);
  }
  refuse_edits(edits);
}

void ControlFiles::plan_additions() {
  const std::string& root = change_.root();
  std::vector<std::string> in_the_way;
  std::vector<std::string> kept;
  std::string moved_whole;
  for (ListedFile& file : new_.files) {
    if (file.path == "." || (!moved_whole.empty() && file.path.starts_with(moved_whole))) continue;
    const std::string path = live(file.path);
    const auto old = old_by_path_.find(file.path);
    const bool known = old != old_by_path_.end();
    const bool present = change_.holds(path);
    const bool same_as_before = known && old->second->same_contents(file);
    const bool pristine = known && present && !is_edited(root, *old->second);
    if (present && is_as_listed(root, file)) {
      if (same_as_before) file = *old->second;
    } else if (same_as_before && !force_ && !is_listed_directory(file) && !pristine) {
      kept.push_back(file.path);
    } else {
      if (present && !pristine) in_the_way.push_back(file.path);
      change_.replace(join_path(checkout_, file.path), path);
      if (is_listed_directory(file)) moved_whole = file.path + "/";
    }
  }
  refuse_edits(in_the_way);
  if (!kept.empty()) {
    log::warning(fmt::format("keeping the local changes in {}: {}; --force discards them", root, some_names(kept)));
  }
}

/// The rest of `.git` may hold somebody's branches, and holds our own records.
void ControlFiles::plan_git_files() {
  const std::string git = live(".git");
  if (!is_directory(git + "/objects")) {
    for (const std::string& name : list_directory(checkout_ + "/.git")) {
      change_.replace(fmt::format("{}/.git/{}", checkout_, name), join_path(git, name));
    }
    return;
  }
  const std::string borrowed = read_file_if_present(git + "/objects/info/alternates").value_or("");
  if (const std::string needed = mirror_.path() + "/objects\n"; !contains(borrowed, needed)) {
    change_.write(git + "/objects/info/alternates", needed + borrowed);
  }
  for (const char* name : {"/.git/HEAD", "/.git/index"}) change_.replace(checkout_ + name, change_.root() + name);
}

void ControlFiles::plan() {
  if (checkout_ == change_.root()) return;
  const std::optional<Record> record = read_record(change_.state_path(kControlRecordName));
  const bool at_commit = checked_out_commit(change_.root()) == new_.pin.commit;
  if (record && !at_commit && !force_ && is_directory(live(".git")) &&
      checked_out_commit(change_.root()) != record->pin.commit) {
    if (const std::string commit = unpushed_commit(change_.root()); !commit.empty()) refuse_edits({commit});
  }
  plan_removals();
  plan_additions();
  if (record && at_commit && record->pin.commit == new_.pin.commit && record->pin.git == new_.pin.git) return;
  plan_git_files();
  change_.write(change_.state_path(kControlRecordName), record_text(new_));
}

void ControlFiles::purge(FunctionRef<bool(const std::string&)> kept) {
  std::vector<std::string> strays;
  walk_tree(change_.root(), [&](const std::string& path, const struct stat& /*status*/) {
    if (is_deploy_file(path) || path == kLockFileName || !change_.holds(live(path))) return false;
    if (new_paths_.contains(path)) return true;
    if (!kept(path)) strays.push_back(path);
    return false;
  });
  if (force_) {
    for (const std::string& path : strays) change_.remove(live(path));
  } else if (!strays.empty()) {
    log::warning(
        fmt::format("keeping what no deploy put in {}: {}; --force removes it", change_.root(), some_names(strays)));
  }
}

void ControlFiles::finish() const {
  if (checkout_ == change_.root()) return;
  const std::string& root = change_.root();
  const std::vector<std::string> commands[] = {
      {"config", "remote.origin.url", new_.pin.git},
      {"update-index", "-q", "--refresh"},
      {"fetch", "--quiet", "--no-auto-gc", "--", mirror_.path(), "+refs/heads/*:refs/remotes/origin/*"}};
  for (const std::vector<std::string>& command : commands) {
    if (const ProcessResult result = run_git_in(root, command); !result.errors.empty()) {
      log::info(fmt::format("git {} in {}: {}", command[0], root, trim(result.errors)));
    }
  }
}

}  // namespace bunraku
