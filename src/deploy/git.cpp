#include "deploy/git.h"

#include "environment/lock_file.h"
#include "support/directories.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku {

ProcessResult run_git(std::vector<std::string> arguments, const GitOptions& options) {
  ProcessOptions process{.environment = {{"GIT_TERMINAL_PROMPT", "0"}, {"GIT_DEFAULT_REF_FORMAT", "files"}},
                         .directory = options.directory,
                         .time_limit = options.time_limit,
                         .while_waiting = options.while_waiting};
  const auto clear = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) process.environment.emplace_back(name, std::nullopt);
  };
  clear({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX"});
  if (!options.keep_hook_objects)
    clear({"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"});
  process.environment.insert(process.environment.end(), options.variables.begin(), options.variables.end());
  arguments.insert(arguments.begin(), "git");
  return run_process(arguments, process);
}

std::string packed_refs_of(const std::string& repository) {
  return read_file_if_present(join_path(repository, "packed-refs")).value_or("");
}

ProcessResult run_git_in(const std::string& checkout, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"-C", checkout});
  return run_git(std::move(arguments),
                 {.variables = {{"GIT_CEILING_DIRECTORIES", std::string(parent_path(checkout))}}});
}

std::string current_branch(const std::string& checkout) {
  constexpr std::string_view kOnBranch = "ref: refs/heads/";
  const std::string head = read_file_if_present(join_path(checkout, ".git/HEAD")).value_or("");
  if (head.starts_with(kOnBranch) && !contains(head, "/.")) return std::string(without_prefix(trim(head), kOnBranch));
  // A linked work tree, or a directory further down in a repository.
  const ProcessResult result = run_git({"-C", checkout, "symbolic-ref", "-q", "HEAD"});
  return std::string(without_prefix(trim(result.output), "refs/heads/"));
}

bool may_be_tracked(const std::string& path) {
  std::string checkout(parent_path(path));
  for (; !entry_exists(join_path(checkout, ".git")); checkout = std::string(parent_path(checkout))) {
    if (checkout == "/") return false;
  }
  const ProcessResult result = run_git_in(checkout, {"--literal-pathspecs", "ls-files", "--", path});
  if (result.succeeded()) return !result.output.empty();
  log::warning(fmt::format("keeping {}, since git cannot say whether it is tracked: {}", path,
                           result.errors.substr(0, result.errors.find('\n'))));
  return true;
}

bool is_plain_checkout(const std::string& checkout, const std::string& commit) {
  const std::string packed = packed_refs_of(checkout + "/.git");
  return !commit.empty() && checked_out_commit(checkout) == commit &&
         list_directory(checkout + "/.git/refs/heads").empty() && !path_exists(checkout + "/.git/refs/stash") &&
         !contains(packed, " refs/heads/") && !contains(packed, " refs/stash");
}

std::string unpushed_commit(const std::string& checkout) {
  const ProcessResult result = run_git_in(checkout, {"rev-list", "-n1", "--all", "--not", "--remotes", "--tags"});
  if (!result.succeeded()) return "commits that git cannot read";
  return result.output.empty() ? "" : fmt::format("commit {:.12}", result.output);
}

std::vector<std::string> unsaved_git_work(const std::string& checkout) {
  const ProcessResult status = run_git_in(checkout, {"--no-optional-locks", "status", "--porcelain", "-z",
                                                     "--no-renames", "--ignored", "--untracked-files=normal"});
  if (!status.succeeded()) return {"a repository that git cannot read"};
  std::vector<std::string> work;
  for (const std::string_view line : split(status.output, {"\0", 1})) {
    if (line.size() > 3 && !line.starts_with(" D spec/")) work.emplace_back(line.substr(3));
  }
  if (std::string commit = unpushed_commit(checkout); !commit.empty()) work.push_back(std::move(commit));
  return work;
}

}  // namespace bunraku
