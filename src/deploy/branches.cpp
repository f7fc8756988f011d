#include "deploy/branches.h"

#include <algorithm>

#include "deploy/git_mirror.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/regex.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku {
namespace {

bool is_filtered_out(const ControlRepository& repository, const GitMirror& mirror, const std::string& branch) {
  const auto& prefixes = repository.ignore_branch_prefixes;
  if (std::ranges::any_of(prefixes, [&](const std::string& one) { return branch.starts_with(one); })) {
    return true;
  }
  if (repository.filter_command.empty()) return false;
  const ProcessOptions options{
      .environment = {{"GIT_DIR", mirror.path()}, {"R10K_BRANCH", branch}, {"R10K_NAME", repository.name}},
      .output = Stream::Discard,
      .errors = Stream::Inherit};
  return !run_process({"/bin/sh", "-c", repository.filter_command}, options).succeeded();
}

std::string stripped_branch(const std::string& branch, std::string_view component) {
  if (component.size() < 2 || !component.starts_with('/') || !component.ends_with('/')) {
    return std::string(without_prefix(branch, component));
  }
  return Regex::get(component.substr(1, component.size() - 2)).replace_all(branch, "");
}

std::string directory_prefix(const ControlRepository& repository) {
  if (!repository.prefix.truthy()) return "";
  return fmt::format("{}_", repository.prefix.is_string() ? repository.prefix.as_string() : repository.name);
}

void add_environments(std::vector<BranchEnvironment>& found, const ControlRepository& repository,
                      const GitMirror& mirror) {
  for (auto& [branch, commit] : mirror.branches()) {
    const std::string name = stripped_branch(branch, repository.strip_component);
    const std::string corrected = corrected_environment_name(name);
    if (name.empty() || is_filtered_out(repository, mirror, branch)) {
      log::info(fmt::format("branch '{}' of source '{}' is filtered out", branch, repository.name));
      continue;
    }
    if (corrected != name && repository.invalid_branches == "error") {
      log::error(fmt::format("ignoring branch '{}': an environment's name has only letters, digits and _", branch));
      continue;
    }
    const std::string directory = directory_prefix(repository) + corrected;
    if (corrected != name && repository.invalid_branches == "correct_and_warn") {
      log::warning(fmt::format("branch '{}' becomes the environment '{}'", branch, directory));
    }
    found.push_back({&repository, std::move(branch), std::move(commit), name, directory});
  }
}

}  // namespace

std::string BranchEnvironment::path() const { return join_path(repository->basedir, directory); }

std::string corrected_environment_name(std::string_view name) {
  std::string corrected;
  for (size_t offset = 0; offset < name.size();) {
    const char first = name[offset];
    utf8::decode(name, offset);
    corrected.push_back(is_word(first) ? first : '_');
  }
  return corrected;
}

std::vector<BranchEnvironment> list_environments(const Sources& sources, const R10kConfig& config, bool fetch) {
  if (config.repositories.empty()) throw Error("r10k-config-invalid", "{} has no 'sources'", config.path);
  std::vector<BranchEnvironment> found;
  for (const ControlRepository& repository : config.repositories) {
    const GitMirror mirror(sources, repository.remote, "");
    log::show_progress(fmt::format("fetching source '{}'", repository.name));
    if (fetch || !mirror.exists()) mirror.fetch();
    log::show_progress("");
    add_environments(found, repository, mirror);
  }
  StringMap<const BranchEnvironment*> by_path;
  for (const BranchEnvironment& one : found) {
    const BranchEnvironment* other = by_path.emplace(one.path(), &one).first->second;
    if (other == &one) continue;
    throw Error("environment-collision", "{} would hold both {}:{} and {}:{}", one.path(), other->repository->name,
                other->branch, one.repository->name, one.branch);
  }
  return found;
}

}  // namespace bunraku
