#include "preview/repository.h"

#include "deploy/git.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

ProcessResult try_git(const std::string& directory, std::vector<std::string> arguments, const std::string& index = "",
                      const Repository::Meanwhile& meanwhile = {}) {
  arguments.insert(arguments.begin(),
                   {"--no-optional-locks", "--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c",
                    "core.fsmonitor=false", "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"});
  GitOptions options{.directory = directory, .keep_hook_objects = true, .while_waiting = meanwhile};
  if (!index.empty()) options.variables.emplace_back("GIT_INDEX_FILE", index);
  return run_git(std::move(arguments), options);
}

std::string git_output(const std::string& directory, const std::vector<std::string>& arguments,
                       const std::string& index = "", const Repository::Meanwhile& meanwhile = {}) {
  ProcessResult result = try_git(directory, arguments, index, meanwhile);
  if (!result.succeeded())
    throw Error("git-failed", "git {} failed in {}: {}", arguments.front(), directory, trim(result.errors));
  return std::move(result.output);
}

std::vector<std::string_view> git_records(std::string_view output) {
  std::vector<std::string_view> records = split(output, std::string_view("\0", 1));
  std::erase(records, "");
  return records;
}

/// `directory` or the nearest above it that holds one of `names`, looking no higher than `limit`; empty if none does.
std::string nearest_holding(std::string directory, std::initializer_list<std::string_view> names,
                            std::string_view limit) {
  const auto is_here = [&](std::string_view name) { return path_exists(join_path(directory, name)); };
  for (; std::ranges::none_of(names, is_here); directory = parent_path(directory)) {
    if (directory == limit || directory == "/") return "";
  }
  return directory;
}

/// `git archive` would leave out and rewrite what `.gitattributes` says, so this goes through an index of its own.
void export_with_submodules(const std::string& checkout, const std::string& commit, const std::string& directory,
                            const std::string& index, const Repository::Meanwhile& meanwhile = {}) {
  check_stack();
  make_directories(directory);
  git_output(checkout, {"read-tree", commit}, index);
  git_output(checkout, {"checkout-index", "--all", "--prefix=" + directory + "/"}, index, meanwhile);
  const std::string entries = git_output(checkout, {"ls-files", "--stage", "-z"}, index);
  remove_tree(index);
  for (const std::string_view entry : git_records(entries)) {
    if (!entry.starts_with("160000 ")) continue;
    const std::string_view path = entry.substr(entry.find('\t') + 1);
    const std::string pinned(split(entry, " ").at(1));
    const std::string inner = join_path(checkout, path);
    // One that was never initialised is empty in the working tree too.
    if (is_directory(inner) && list_directory(inner).empty()) continue;
    if (!path_exists(join_path(inner, ".git")) || !try_git(inner, {"cat-file", "-e", pinned}).succeeded()) {
      throw Error("submodule-missing", "commit {:.12} of the submodule {} is not in this checkout", pinned, path)
          .note("fetch it: git submodule update --init --recursive, then git fetch --recurse-submodules");
    }
    export_with_submodules(inner, pinned, join_path(directory, path), index);
  }
}

}  // namespace

Repository::Repository(const std::string& directory) {
  const std::string resolved = require_real_path(directory, "enter");
  top_ = nearest_holding(resolved, {".git"}, "/");
  in_git_ = !top_.empty();
  root_ = nearest_holding(resolved, {"environment.conf", "Puppetfile", "manifests/site.pp"}, top_);
  if (root_.empty()) root_ = nearest_holding(resolved, {"modules", "site-modules", "site"}, in_git_ ? top_ : resolved);
  if (root_.empty()) root_ = nearest_holding(resolved, {"manifests"}, in_git_ ? top_ : resolved);
  if (root_.empty()) {
    throw Error("not-a-control-repository", "{} is not in a control repository", resolved)
        .note(
            "that is a directory with environment.conf, a Puppetfile, manifests or modules; name one with "
            "--repository");
  }
  if (!in_git_) top_ = root_;
}

Revision Repository::resolve(const std::string& name) const {
  if (!in_git_) throw Error("not-in-git", "{} is not in a git repository, so it has no revision {}", root_, name);
  const ProcessResult commit =
      try_git(top_, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (!commit.succeeded()) {
    Error error("unknown-revision", "git knows no commit named '{}' in {}", name, top_);
    if (name.find_first_of("*?") != std::string::npos) error.note("nodes are chosen with --node GLOB");
    throw commit.errors.empty() ? error : error.note(std::string(trim(commit.errors)));
  }
  const ProcessResult full = try_git(top_, {"rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name});
  const auto after = [](std::string_view text, char c) { return text.substr(text.find(c) + 1); };
  const std::string_view reference = trim(full.output);
  std::string_view branch;
  if (reference.starts_with("refs/heads/")) branch = without_prefix(reference, "refs/heads/");
  if (reference.starts_with("refs/remotes/")) branch = after(without_prefix(reference, "refs/remotes/"), '/');
  return {name, std::string(trim(commit.output)), branch.empty() ? current_branch() : std::string(branch)};
}

Revision Repository::merge_base(const std::string& first, const std::string& second) const {
  Revision base = resolve(first);
  const ProcessResult found = try_git(top_, {"merge-base", base.commit, resolve(second).commit});
  if (!found.succeeded()) {
    throw Error("no-merge-base", "{} and {} have no commit in common", first, second)
        .note("a shallow clone lacks the history: git fetch --unshallow");
  }
  base.commit = trim(found.output);
  return base;
}

std::string Repository::current_branch() const { return in_git_ ? bunraku::current_branch(top_) : ""; }

void Repository::export_commit(const std::string& commit, const std::string& directory,
                               const Meanwhile& meanwhile) const {
  export_with_submodules(top_, commit, directory, directory + ".index", meanwhile);
}

const StringSet& Repository::ignored_paths() const {
  if (ignored_) return *ignored_;
  const std::string listed =
      in_git_ ? git_output(top_, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}) : "";
  ignored_.emplace();
  for (const std::string_view path : git_records(listed))
    ignored_->emplace(path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0)));
  return *ignored_;
}

bool Repository::is_ignored(std::string_view path) const {
  for (size_t end = path.size(); end != std::string_view::npos; end = path.rfind('/')) {
    path = path.substr(0, end);
    if (ignored_paths().contains(path)) return true;
  }
  return false;
}

bool Repository::is_tracked(const std::string& path) const {
  return in_git_ && !git_output(top_, {"ls-files", "-z", "--", path}).empty();
}

}  // namespace bunraku::preview
