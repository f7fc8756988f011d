#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "deploy/release.h"
#include "support/error.h"
#include "support/string_map.h"

namespace bunraku {

/// Chooses one release of each module that is needed, so that every requirement holds. Newer releases are tried first,
/// and older ones when those conflict. Modules are told apart by their short names, because those are their
/// directories.
class Resolver {
 public:
  /// Gives a module's releases, best first; none if there is no such module.
  using Library = std::function<std::vector<Release>(const std::string& title)>;

  explicit Resolver(Library library) : library_(std::move(library)) {}

  /// `by` says who asks, such as "the Puppetfile".
  void require(const ReleaseDependency& dependency, std::string by);
  /// The same, but only if something else needs the module.
  void limit(const ReleaseDependency& dependency, std::string by);
  /// Tries this release before asking the library.
  void prefer(Release release);
  /// Allows no other release of the module `name`. It stands in for any author's module of that name, and if it is
  /// another's, or has no version, for any version. `why` reads like "the Puppetfile takes it from git".
  void fix(const std::string& name, Release release, std::string why);

  /// The choices, by short name, in the order in which they were needed. Throws Error "dependency-conflict", naming
  /// the two requirements, or "dependency-missing".
  std::vector<std::pair<std::string, Release>> solve();

 private:
  struct Requirement {
    std::string name;
    ReleaseDependency dependency;
    VersionRange range;
    std::string by;
    std::string chooser;  ///< The module whose chosen release asks it; empty for the caller's own.
    bool needed;
  };
  struct Candidates {
    std::deque<Release> releases;
    std::string asked_for;  ///< The title, once the library has been asked.
    std::string fixed_because;
  };

  void add(const ReleaseDependency& dependency, std::string by, std::string chooser, bool needed);
  const Release* chosen(std::string_view name) const;
  bool allows(const Requirement& requirement, const Release& release) const;
  const Release* candidate(const Requirement& need, size_t index);
  std::optional<StringSet> search();
  std::optional<StringSet> try_release(const std::string& name, const Release& release);
  Error explain(const std::string& name) const;

  Library library_;
  std::vector<Requirement> requirements_;
  StringMap<Candidates> candidates_;
  std::vector<std::pair<std::string, const Release*>> choices_;
  std::optional<Error> conflict_;
  size_t steps_ = 0;
};

}  // namespace bunraku
