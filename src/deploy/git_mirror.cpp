#include "deploy/git_mirror.h"

#include <algorithm>

#include "deploy/git.h"
#include "deploy/git_url.h"
#include "environment/lock_file.h"
#include "environment/settings.h"
#include "support/digest.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"

namespace bunraku {
namespace {

struct PackedRef {
  std::string_view name;
  std::string_view commit;
};

void add_git_access(GitOptions& options, const GitAccess& access) {
  if (!access.proxy.empty()) {
    for (const char* name : {"http_proxy", "https_proxy"}) options.variables.emplace_back(name, access.proxy);
  }
  if (!access.private_key.empty()) {
    options.variables.emplace_back("BUNRAKU_GIT_KEY", access.private_key);
    options.variables.emplace_back("GIT_SSH_COMMAND", "ssh -i \"$BUNRAKU_GIT_KEY\"");
  }
}

/// An annotated tag's line is followed by one with its commit.
std::vector<PackedRef> parse_packed_refs(std::string_view text) {
  std::vector<PackedRef> refs;
  for (const std::string_view line : split(text, "\n")) {
    const size_t space = line.find(' ');
    if (line.starts_with('^') && !refs.empty()) refs.back().commit = line.substr(1);
    if (is_commit_id(line.substr(0, space))) refs.push_back({line.substr(space + 1), line.substr(0, space)});
  }
  return refs;
}

/// The tags, and the branches as those of the remote `origin`.
std::string packed_refs_for_checkout(std::string_view mirrored) {
  std::string text;
  for (const std::string_view line : split(mirrored, "\n")) {
    if (contains(line, " refs/heads/")) text += replace_all(line, " refs/heads/", " refs/remotes/origin/") + "\n";
    if (contains(line, " refs/tags/")) text.append(line).push_back('\n');
  }
  return text;
}

std::string git_config_string(std::string_view text) {
  return fmt::format("\"{}\"", replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""));
}

/// A git that was killed leaves its lock files, which would stop every later fetch.
void remove_stale_git_locks(const std::string& repository) {
  walk_tree(repository, [&](const std::string& entry, const struct stat& status) {
    if (S_ISREG(status.st_mode) && (entry.ends_with(".lock") || entry == "packed-refs.new")) {
      remove_tree(join_path(repository, entry));
    }
    return entry != "objects";
  });
}

}  // namespace

GitMirror::GitMirror(const Sources& sources, const std::string& url, const std::string& base) : sources_(sources) {
  if (!is_git_word(url)) throw Error("git-url", "a repository's URL may not start with '-' or hold control characters");
  const bool local = url.find(':') >= url.find('/');
  url_ = local && !url.starts_with('/') ? absolute_path(url, base) : url;
  const std::string shown = public_git_url(url_);
  std::string label(base_name(shown).substr(0, 40));
  std::ranges::replace_if(label, [](char c) { return !is_word(c); }, '-');
  path_ = fmt::format("{}/git/{}-{:.16}", sources.cache, label, hex_digest(Digest::Algorithm::Sha256, shown));
}

bool GitMirror::exists() const { return is_file(join_path(path_, "HEAD")); }

void GitMirror::transfer(std::vector<std::string> arguments) const {
  // The deploy holds its locks meanwhile, so one stalled remote would hold up every later deploy.
  GitOptions options{.time_limit = static_cast<double>(sources_.settings.integer("git_timeout"))};
  for (const GitAccess& access : sources_.git_access) {
    if (access.remote.empty() || access.remote == url_) add_git_access(options, access);
  }
  // `git gc` would delete objects that checkouts borrow.
  arguments.insert(arguments.begin(), {"-c", "gc.auto=0", "-c", "maintenance.auto=false"});
  const ProcessResult result = run_git(std::move(arguments), options);
  if (result.succeeded()) return;
  if (result.timed_out) {
    throw Error("git-failed", "cannot fetch {}: git did not finish within {} seconds (git_timeout)",
                public_git_url(url_), options.time_limit);
  }
  const std::string reason = without_password_of(url_, trim(result.errors.substr(0, result.errors.find("\n\n"))));
  throw Error("git-failed", "cannot fetch {}: {}", public_git_url(url_), replace_all(reason, "\n", "; "));
}

void GitMirror::clone() const {
  const Scratch scratch(path_ + ".new");
  const std::string fresh = join_path(scratch.path(), "mirror");
  transfer({"clone", "--quiet", "--mirror", "--origin=origin", "--template=", "--", url_, fresh});
  if (const std::string shown = public_git_url(url_); shown != url_) {
    transfer({"--git-dir", fresh, "config", "remote.origin.url", shown});
  }
  remove_tree(path_);
  move_entry(fresh, path_);
}

void GitMirror::fetch() const {
  const std::string directory(parent_path(path_));
  make_directories(directory);
  const std::string mark = path_ + ".fetched";
  const Descriptor lock = lock_file(mark);
  if (exists() && read_file(mark) == sources_.run_id) return;
  if (exists()) {
    remove_stale_git_locks(path_);
    transfer({"--git-dir", path_, "fetch", "--quiet", "--prune", "--", url_, "+refs/*:refs/*"});
    transfer({"--git-dir", path_, "pack-refs", "--all"});
  } else {
    clone();
  }
  write_new_file(mark, sources_.run_id);
}

void GitMirror::refresh() const {
  try {
    fetch();
  } catch (const Error& error) {
    if (sources_.freshness == Sources::Freshness::Required || !exists()) throw;
    log::warning(fmt::format("using what is cached: {}", error.message()));
  }
}

std::vector<std::pair<std::string, std::string>> GitMirror::branches() const {
  const std::string text = packed_refs_of(path_);
  std::vector<std::pair<std::string, std::string>> names;
  for (const PackedRef& ref : parse_packed_refs(text)) {
    if (ref.name.starts_with("refs/heads/")) names.emplace_back(without_prefix(ref.name, "refs/heads/"), ref.commit);
  }
  return names;
}

std::optional<std::string> GitMirror::commit_of_ref(std::string_view name) const {
  const std::string text = packed_refs_of(path_);
  for (const PackedRef& ref : parse_packed_refs(text)) {
    if (ref.name == name) return std::string(ref.commit);
  }
  return std::nullopt;
}

std::optional<std::string> GitMirror::commit_of(const std::string& revision) const {
  if (!is_git_word(revision) || !exists()) return std::nullopt;
  const ProcessResult result =
      run_git({"--git-dir", path_, "rev-parse", "--quiet", "--verify", revision + "^{commit}"});
  const std::string commit(trim(result.output));
  return result.succeeded() && is_commit_id(commit) ? std::optional(commit) : std::nullopt;
}

bool GitMirror::obtain(const std::string& commit) const {
  if (commit_of(commit)) return true;
  fetch();
  if (commit_of(commit)) return true;
  if (!succeeds([&] { transfer({"--git-dir", path_, "fetch", "--quiet", "--", url_, commit}); })) return false;
  return commit_of(commit).has_value();
}

void GitMirror::require(const std::string& commit) const {
  if (!obtain(commit)) throw Error("git-ref-missing", "{} has no commit {}", public_git_url(url_), commit);
}

std::optional<std::string> GitMirror::read(const std::string& commit, const std::string& file) const {
  require(commit);
  ProcessResult result = run_git({"--git-dir", path_, "cat-file", "blob", fmt::format("{}:{}", commit, file)});
  return result.succeeded() ? std::optional(std::move(result.output)) : std::nullopt;
}

/// Writes what `git clone --shared` would. Running that and detaching its head at least doubles the CPU time of a
/// checkout.
void GitMirror::write_git_directory(const std::string& commit, const std::string& directory) const {
  constexpr size_t kSha1Length = 40;
  const std::string git = join_path(directory, ".git");
  make_directories(git + "/objects/info", 0777);
  make_directories(git + "/refs", 0777);
  write_new_file(git + "/HEAD", commit + "\n");
  write_new_file(git + "/objects/info/alternates", path_ + "/objects\n");
  write_new_file(git + "/packed-refs", packed_refs_for_checkout(packed_refs_of(path_)));
  std::string config = commit.size() == kSha1Length
                           ? "[core]\n\trepositoryformatversion = 0\n"
                           : "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n";
  for (const auto& [remote, url] : {std::pair("origin", public_git_url(url_)), std::pair("cache", path_)}) {
    config += fmt::format("[remote \"{0}\"]\n\turl = {1}\n\tfetch = +refs/heads/*:refs/remotes/{0}/*\n", remote,
                          git_config_string(url));
  }
  write_new_file(git + "/config", config);
}

void GitMirror::check_out(const std::string& commit, const std::string& directory) const {
  const auto attempt = [&] {
    write_git_directory(commit, directory);
    return run_git_in(directory, {"read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"});
  };
  // Trying first spares a process, since the commit is nearly always there.
  if (!exists()) fetch();
  if (attempt().succeeded()) return;
  require(commit);
  if (const ProcessResult result = attempt(); !result.succeeded()) {
    throw Error("git-failed", "cannot check out {:.12} of {}: {}", commit, public_git_url(url_), trim(result.errors));
  }
}

}  // namespace bunraku
