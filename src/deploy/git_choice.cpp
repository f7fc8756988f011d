#include "deploy/git_choice.h"

#include "deploy/git_url.h"
#include "environment/lock_file.h"
#include "support/text.h"

namespace bunraku {
namespace {

bool looks_like_commit(std::string_view ref) {
  constexpr size_t kShortest = 7;
  return ref.size() >= kShortest && consists_of(ref, is_hex_digit);
}

}  // namespace

GitChoice::GitChoice(const Sources& sources, const DeclaredModule& module, const std::string& control_branch,
                     const std::string& override_branch)
    : url_(public_git_url(module.url)), branch_(module.control_branch || module.ref_option == "branch") {
  // Without a ref, r10k 3 takes master, and fails where the main branch has another name. Later ones need a default.
  const bool unnamed = module.ref_option.empty();
  const std::string first = module.control_branch ? control_branch : module.ref;
  const std::string fallback = module.default_branch.empty() ? sources.default_ref : module.default_branch;
  for (const std::string& ref :
       {unnamed && sources.default_ref.empty() ? "master" : first, override_branch, fallback}) {
    if (!ref.empty()) refs_.push_back(ref);
  }
  if (unnamed && sources.default_ref.empty()) refs_.emplace_back("HEAD");
  if (refs_.empty()) {
    throw Error("git-no-control-branch", "module '{}' follows the control branch, but this directory is on no branch",
                module.name)
        .at(module.location)
        .note("give it a default_branch");
  }
  requested_ = fmt::format("{} {}", branch_ || unnamed ? "branch" : module.ref_option, join(refs_, " or "));
}

std::string GitChoice::first_branch_in(std::string_view requested) {
  const std::vector<std::string_view> words = split(requested, " ");
  return words.size() > 1 && words[0] == "branch" ? std::string(words[1]) : "";
}

std::optional<std::string> GitChoice::cached_tag(const GitMirror& mirror) const {
  return branch_ ? std::nullopt : mirror.commit_of_ref("refs/tags/" + refs_[0]);
}

const std::string& GitChoice::cached_ref(const GitMirror& mirror) const {
  for (const std::string& ref : refs_) {
    if (looks_like_commit(ref) || mirror.commit_of_ref("refs/heads/" + ref) || mirror.commit_of_ref("refs/tags/" + ref))
      return ref;
  }
  return refs_[0];
}

std::optional<std::string> GitChoice::find(const GitMirror& mirror, const std::string& ref) const {
  const std::optional<std::string> tag = mirror.commit_of_ref("refs/tags/" + ref);
  std::optional<std::string> branch = mirror.commit_of_ref("refs/heads/" + ref);
  if (is_commit_id(ref)) return mirror.obtain(ref) ? mirror.commit_of(ref) : std::nullopt;
  if (branch && (branch_ || !tag)) return branch;
  return tag ? tag : mirror.commit_of(ref);
}

std::string GitChoice::commit(const GitMirror& mirror, bool afresh) const {
  const std::string& first = refs_[0];
  if (!afresh && !branch_ && looks_like_commit(first) && !mirror.commit_of_ref("refs/heads/" + first)) {
    if (std::optional<std::string> cached = mirror.commit_of(first)) return *cached;
  }
  const auto first_found = [&]() -> std::optional<std::string> {
    for (const std::string& ref : refs_) {
      if (std::optional<std::string> found = find(mirror, ref)) return found;
    }
    return std::nullopt;
  };
  mirror.refresh();
  std::optional<std::string> found = first_found();
  if (!found) {
    mirror.fetch();
    found = first_found();
  }
  if (!found) throw Error("git-ref-missing", "{} has no {}", url_, requested_);
  return *found;
}

}  // namespace bunraku
