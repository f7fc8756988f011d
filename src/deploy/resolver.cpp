#include "deploy/resolver.h"

#include <algorithm>

#include "support/log.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr size_t kResolverStepLimit = 100'000;

}  // namespace

void Resolver::add(const ReleaseDependency& dependency, std::string by, std::string chooser, bool needed) {
  const std::optional<VersionRange> range = VersionRange::parse(dependency.range);
  if (!range) {
    log::warning_once(by + dependency.title, fmt::format("{} requires {} '{}', which is no range; any version will do",
                                                         by, dependency.title, dependency.range));
  }
  requirements_.push_back({short_module_name(dependency.title), dependency, range.value_or(VersionRange()),
                           std::move(by), std::move(chooser), needed});
}

void Resolver::require(const ReleaseDependency& dependency, std::string by) {
  add(dependency, std::move(by), "", true);
}

void Resolver::limit(const ReleaseDependency& dependency, std::string by) { add(dependency, std::move(by), "", false); }

void Resolver::prefer(Release release) {
  Candidates& known = candidates_[short_module_name(release.title)];
  known.releases.push_back(std::move(release));
}

void Resolver::fix(const std::string& name, Release release, std::string why) {
  if (release.title.empty()) release.title = name;
  candidates_[name] = {{std::move(release)}, "", std::move(why)};
}

const Release* Resolver::chosen(std::string_view name) const {
  const auto* found = find_where(choices_, [&](const auto& one) { return one.first == name; });
  return found != nullptr ? found->second : nullptr;
}

bool Resolver::allows(const Requirement& requirement, const Release& release) const {
  const bool same_author = equals_ignoring_case(requirement.dependency.title, release.title);
  if (!same_author && !requirement.needed) return true;
  const bool fixed = !candidates_.find(requirement.name)->second.fixed_because.empty();
  if (fixed && (!same_author || !VersionRange().includes(release.version))) return true;
  return same_author && requirement.range.includes(release.version);
}

const Release* Resolver::candidate(const Requirement& need, size_t index) {
  Candidates& known = candidates_[need.name];
  if (index == known.releases.size() && known.asked_for.empty() && known.fixed_because.empty()) {
    known.asked_for = need.dependency.title;
    for (Release& release : library_(need.dependency.title)) known.releases.push_back(std::move(release));
  }
  return index < known.releases.size() ? &known.releases[index] : nullptr;
}

/// Nothing on success. Otherwise the modules whose choice had a part in the failure: trying other releases of any
/// module but those is futile, which keeps the search from taking exponential time on one real conflict.
std::optional<StringSet> Resolver::search() {
  check_stack();
  const auto open = std::ranges::find_if(
      requirements_, [&](const Requirement& one) { return one.needed && chosen(one.name) == nullptr; });
  if (open == requirements_.end()) return std::nullopt;
  const Requirement need = *open;  // NOLINT(performance-unnecessary-copy-initialization): the list grows.
  StringSet culprits{need.chooser};
  bool any_fits = false;
  for (size_t index = 0; const Release* release = candidate(need, index); ++index) {
    const auto rules_out = [&](const Requirement& one) { return one.name == need.name && !allows(one, *release); };
    if (const Requirement* against = find_where(requirements_, rules_out)) {
      culprits.insert(against->chooser);
      continue;
    }
    any_fits = true;
    std::optional<StringSet> failure = try_release(need.name, *release);
    if (!failure || failure->erase(need.name) == 0) return failure;
    culprits.merge(*failure);
  }
  if (!any_fits && !conflict_) conflict_ = explain(need.name);
  return culprits;
}

std::optional<StringSet> Resolver::try_release(const std::string& name, const Release& release) {
  if (++steps_ > kResolverStepLimit) {
    throw Error("dependency-limit", "gave up on the dependencies after {} tries; pin more versions",
                kResolverStepLimit);
  }
  const size_t before = requirements_.size();
  choices_.emplace_back(name, &release);
  std::optional<StringSet> failure;
  for (const ReleaseDependency& dependency : release.dependencies) {
    add(dependency, std::string(trim(fmt::format("{} {}", release.title, release.version))), name, true);
    const Requirement& added = requirements_.back();
    const Release* earlier = chosen(added.name);
    if (earlier == nullptr || allows(added, *earlier)) continue;
    // Whether this is a conflict at all depends on the releases that have not been looked at.
    while (candidate(added, candidates_[added.name].releases.size()) != nullptr) {
    }
    if (Error reason = explain(added.name); !conflict_ && reason.name() != errors::kDependencyChoice)
      conflict_ = reason;
    failure = StringSet{name, added.name};
    break;
  }
  if (!failure) failure = search();
  if (failure) {
    requirements_.resize(before);
    choices_.pop_back();
  }
  return failure;
}

Error Resolver::explain(const std::string& name) const {
  const Candidates& known = candidates_.find(name)->second;
  std::vector<const Requirement*> all;
  for (const Requirement& requirement : requirements_) {
    if (requirement.name == name) all.push_back(&requirement);
  }
  const auto words = [](const Requirement* one) {
    return std::string(trim(fmt::format("{} requires {} {}", one->by, one->dependency.title, one->dependency.range)));
  };
  const auto possible = [&](const std::vector<const Requirement*>& some) {
    return std::ranges::any_of(known.releases, [&](const Release& release) {
      return std::ranges::all_of(some, [&](const Requirement* one) { return allows(*one, release); });
    });
  };
  for (const Requirement* one : all) {
    if (possible({one})) continue;
    if (!known.fixed_because.empty()) {
      return {"dependency-conflict", "{}, but {}, at version {}", words(one), known.fixed_because,
              known.releases[0].version};
    }
    // Only one author's releases were asked for.
    if (equals_ignoring_case(one->dependency.title, known.asked_for)) {
      return {"dependency-missing", "{}, but the Forge has no such release", words(one)};
    }
  }
  std::vector<std::string> requirements_shown;
  for (const Requirement* second : all) {
    for (size_t first = 0; first < requirements_shown.size(); ++first) {
      if (possible({all[first], second})) continue;
      return {"dependency-conflict", "no version of '{}' will do: {}, but {}", name, requirements_shown[first],
              words(second)};
    }
    requirements_shown.push_back(words(second));
  }
  return {possible(all) ? errors::kDependencyChoice : "dependency-conflict", "no version of '{}' will do: {}", name,
          join(requirements_shown, "; ")};
}

std::vector<std::pair<std::string, Release>> Resolver::solve() {
  if (search()) {
    throw conflict_.value_or(Error("dependency-conflict", "no set of releases meets all of the requirements"));
  }
  return vector_of<std::pair<std::string, Release>>(choices_,
                                                    [](const auto& one) { return std::pair(one.first, *one.second); });
}

}  // namespace bunraku
