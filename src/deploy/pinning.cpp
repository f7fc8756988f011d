#include "deploy/pinning.h"

#include <algorithm>

#include "deploy/forge.h"
#include "deploy/git_choice.h"
#include "deploy/git_mirror.h"
#include "deploy/git_url.h"
#include "deploy/resolver.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/json.h"
#include "value/semver.h"

namespace bunraku {
namespace {

class Pinner {
 public:
  Pinner(const Sources& sources, const Puppetfile& puppetfile, const EarlierPins& earlier,
         const PinningOptions& options)
      : sources_(sources), puppetfile_(puppetfile), earlier_(earlier), options_(options) {}

  std::vector<PinnedModule> pin() {
    for (const DeclaredModule& module : puppetfile_.modules) {
      if (module.source != DeclaredModule::Source::Local) add_declared(module);
    }
    const size_t declared = pinned_.size();
    add_earlier_dependencies();
    const bool resolving = options_.resolve || (pinned_.size() > declared && (options_.update || moved_from_lock()));
    decide_open_modules(resolving);
    if (resolving) resolve(declared);
    for (PinnedModule& module : pinned_) {
      const LockedModule* locked = find_locked(module.pin.name);
      if (locked == nullptr || !module.is_same_as(*locked)) continue;
      module.pin.sha256 = locked->sha256;
      module.pin.content = locked->content;
    }
    return std::move(pinned_);
  }

 private:
  bool updating(std::string_view name) const {
    const auto& names = options_.update;
    return names && (names->empty() || contains(*names, name));
  }

  const LockedModule* find_locked(std::string_view name) const {
    return find_where(earlier_.locked, [&](const LockedModule& locked) { return locked.name == name; });
  }

  const LibrarianPin* find_librarian_pin(std::string_view name) const {
    return find_where(earlier_.librarian,
                      [&](const LibrarianPin& pin) { return short_module_name(pin.title) == name; });
  }

  const DeclaredModule* find_declared(std::string_view name) const {
    return find_where(puppetfile_.modules, [&](const DeclaredModule& module) { return module.name == name; });
  }

  PinnedModule* find_pinned(std::string_view name) {
    return find_where(pinned_, [&](const PinnedModule& one) { return one.pin.name == name; });
  }

  GitChoice choice_of(const DeclaredModule& module) const {
    const auto on = [&](const std::string& branch) {
      return GitChoice(sources_, module, branch, options_.default_branch_override);
    };
    // A checkout that is on no branch, as in CI, follows the one on which the lock was written.
    const LockedModule* locked = find_locked(module.name);
    if (module.control_branch && options_.control_branch.empty() && locked != nullptr) {
      const std::string branch = GitChoice::first_branch_in(locked->requested);
      if (!branch.empty() && on(branch).requested() == locked->requested) return on(branch);
    }
    return on(options_.control_branch);
  }

  GitMirror mirror_of(const std::string& url) const { return {sources_, url, options_.root}; }

  static bool is_exact(const DeclaredModule& module) { return SemanticVersion::parse(module.version).has_value(); }
  static std::string range_of(const DeclaredModule& module) { return module.version == "latest" ? "" : module.version; }
  static bool allows(const DeclaredModule& module, std::string_view version) {
    return VersionRange::parse(range_of(module)).value_or(VersionRange()).includes(version);
  }

  void add_declared(const DeclaredModule& module) {
    PinnedModule& added = pinned_.emplace_back();
    added.pin = {
        .name = module.name, .directory = module.directory, .placed = module.placed, .location = module.location};
    added.url = module.url;
    added.without_spec = !module.placed && module.exclude_spec.value_or(options_.exclude_spec);
    if (module.source == DeclaredModule::Source::Git) {
      added.pin.git = public_git_url(module.url);
      added.pin.requested = choice_of(module).requested();
      if (!updating(module.name)) added.pin.commit = known_commit(module, added.pin);
    } else {
      added.pin.forge = module.title;
      added.pin.requested = module.version;
      if (is_exact(module) || !updating(module.name)) added.pin.version = known_version(module, added);
    }
  }

  std::string known_commit(const DeclaredModule& module, const LockedModule& pin) const {
    const LockedModule* locked = find_locked(module.name);
    if (locked != nullptr && locked->git == pin.git && locked->requested == pin.requested) return locked->commit;
    const LibrarianPin* pinned = find_librarian_pin(module.name);
    if (pinned != nullptr && public_git_url(pinned->git) == pin.git &&
        (module.ref_option.empty() || module.ref == pinned->ref)) {
      return pinned->commit;
    }
    // A directory that is at this commit proves that the name is a commit's, and spares asking git.
    const std::string directory = module.path_from(options_.root);
    if (is_commit_id(module.ref) && checked_out_commit(directory) == module.ref) return module.ref;
    return choice_of(module).cached_tag(mirror_of(module.url)).value_or("");
  }

  std::string known_version(const DeclaredModule& module, const PinnedModule& added) const {
    if (is_exact(module)) return module.version;
    if (const LockedModule* locked = find_locked(module.name); locked != nullptr && locked->forge == module.title) {
      if (module.version == "latest" ? locked->requested == "latest" : allows(module, locked->version)) {
        return locked->version;
      }
    }
    const LibrarianPin* pinned = find_librarian_pin(module.name);
    if (pinned != nullptr && pinned->git.empty() && pinned->title == module.title && allows(module, pinned->version)) {
      return pinned->version;
    }
    if (module.version == "latest") return "";
    // As in r10k, a module without a version stays at the one that is there.
    const Release deployed = Release::in_directory(added.pin.path_from(options_.root));
    return equals_ignoring_case(deployed.title, module.title) && allows(module, deployed.version) ? deployed.version
                                                                                                  : "";
  }

  PinnedModule dependency(const std::string& title, const std::string& version) const {
    return {.pin = {.name = short_module_name(title),
                    .directory = puppetfile_.moduledir,
                    .dependency = true,
                    .forge = title,
                    .version = version},
            .without_spec = options_.exclude_spec};
  }

  void add_earlier_dependencies() {
    const auto add = [&](const std::string& title, const std::string& version) {
      const std::string name = short_module_name(title);
      if (find_declared(name) == nullptr && find_pinned(name) == nullptr) pinned_.push_back(dependency(title, version));
    };
    for (const LockedModule& locked : earlier_.locked) {
      if (locked.dependency && locked.git.empty()) add(locked.forge, locked.version);
    }
    if (!earlier_.locked.empty()) return;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (size_t i = 0; i < pinned_.size(); ++i) {
      const LibrarianPin* needing = find_librarian_pin(pinned_[i].pin.name);
      for (const std::string& name : needing != nullptr ? needing->dependencies : std::vector<std::string>()) {
        const LibrarianPin* needed = find_librarian_pin(name);
        if (needed != nullptr && needed->git.empty()) add(needed->title, needed->version);
      }
    }
  }

  bool moved_from_lock() const {
    if (earlier_.locked.empty()) return false;
    return earlier_.locked.size() != pinned_.size() || std::ranges::any_of(pinned_, [&](const PinnedModule& module) {
             const LockedModule* locked = find_locked(module.pin.name);
             return locked == nullptr || !module.is_same_as(*locked);
           });
  }

  std::string newest_version(const DeclaredModule& module) const {
    Forge forge(sources_);
    for (const Release& release : forge.releases(module.title)) {
      if (allows(module, release.version)) return release.version;
    }
    throw Error("forge-not-found", "the Forge at {} has no release of {}", forge.address(),
                trim(fmt::format("{} {}", module.title, range_of(module))));
  }

  void decide_open_modules(bool leave_versions) {
    std::vector<PinnedModule*> open;
    for (PinnedModule& module : pinned_) {
      if (module.url.empty() ? leave_versions || !module.pin.version.empty() : !module.pin.commit.empty()) continue;
      open.push_back(&module);
    }
    const std::vector<std::string> answers = run_fetch_jobs(sources_, "fetching", open, [&](size_t index) {
      const DeclaredModule& module = *find_declared(open[index]->pin.name);
      return module.url.empty() ? newest_version(module)
                                : choice_of(module).commit(mirror_of(module.url), updating(module.name));
    });
    for (size_t i = 0; i < open.size(); ++i)
      (open[i]->url.empty() ? open[i]->pin.version : open[i]->pin.commit) = answers[i];
  }

  Forge& forge() { return forge_ ? *forge_ : forge_.emplace(sources_); }

  Release git_release(const PinnedModule& module) const {
    const std::optional<std::string> text = mirror_of(module.url).read(module.pin.commit, "metadata.json");
    return text ? Release::from_metadata(parse_json(*text, module.pin.name + "/metadata.json")) : Release();
  }

  void tell_resolver(Resolver& resolver, const DeclaredModule& module) {
    const PinnedModule* pinned = find_pinned(module.name);
    if (pinned == nullptr) {
      const std::string directory = module.path_from(options_.checkout);
      resolver.fix(module.name, Release::in_directory(directory), "the Puppetfile says that it is local");
    } else if (!module.url.empty()) {
      resolver.fix(module.name, git_release(*pinned), "the Puppetfile takes it from git");
    } else if (is_exact(module)) {
      resolver.fix(module.name, forge().release(module.title, module.version), "the Puppetfile pins it");
    }
    const bool open = module.source == DeclaredModule::Source::Forge && !is_exact(module);
    resolver.require({open ? module.title : module.name, open ? range_of(module) : ""}, "the Puppetfile");
  }

  void resolve(size_t declared) {
    Resolver resolver([this](const std::string& title) { return forge().releases(title); });
    for (const PinnedModule& module : pinned_) {
      const LockedModule& pin = module.pin;
      if (!pin.version.empty() && !updating(pin.name)) resolver.prefer(forge().release(pin.forge, pin.version));
    }
    for (const DeclaredModule& module : puppetfile_.modules) tell_resolver(resolver, module);
    pinned_.resize(declared);
    for (const auto& [name, release] : resolver.solve()) {
      PinnedModule* pinned = find_pinned(name);
      if (pinned != nullptr && pinned->url.empty()) pinned->pin.version = release.version;
      if (find_declared(name) == nullptr) pinned_.push_back(dependency(release.title, release.version));
    }
  }

  const Sources& sources_;
  const Puppetfile& puppetfile_;
  const EarlierPins& earlier_;
  const PinningOptions& options_;
  std::vector<PinnedModule> pinned_;
  std::optional<Forge> forge_;
};

}  // namespace

bool PinnedModule::is_same_as(const LockedModule& other) const {
  return pin.git == other.git && pin.commit == other.commit && pin.forge == other.forge && pin.version == other.version;
}

std::vector<PinnedModule> pin_modules(const Sources& sources, const Puppetfile& puppetfile, const EarlierPins& earlier,
                                      const PinningOptions& options) {
  return Pinner(sources, puppetfile, earlier, options).pin();
}

}  // namespace bunraku
