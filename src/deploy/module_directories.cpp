#include "deploy/module_directories.h"

#include "deploy/forge.h"
#include "deploy/git.h"
#include "deploy/git_mirror.h"
#include "http/url.h"
#include "support/directories.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

/// Other tools leave out `spec` on request, and nothing is lost with a file that is not there.
std::vector<std::string> differences_from_release(const std::string& directory, const Listing& listing) {
  std::vector<std::string> paths = changed_files(directory, listing);
  std::erase_if(paths, [&](const std::string& path) { return !entry_exists(join_path(directory, path)); });
  return paths;
}

}  // namespace

Record stage_module(const Sources& sources, const PinnedModule& module, const std::string& root,
                    const std::string& directory) {
  Record record{module.pin, module.without_spec, {}};
  LockedModule& pin = record.pin;
  if (module.url.empty()) {
    pin.sha256 = Forge(sources).unpack(pin.forge, pin.version, pin.sha256, directory);
  } else {
    GitMirror(sources, module.url, root).check_out(pin.commit, directory);
    if (pin.content.empty()) pin.content = content_checksum(directory);
  }
  if (module.without_spec) remove_tree(join_path(directory, "spec"));
  record.files = list_files(directory);
  return record;
}

ModuleDirectories::ModuleDirectories(const Sources& sources, Change& change, std::string_view kind, bool force)
    : sources_(sources), change_(change), records_(change.state_path(kind)), force_(force) {}

std::string ModuleDirectories::record_path(const std::string& target) const {
  return join_path(records_, percent_encode(without_prefix(target, join_path(change_.root(), ""))));
}

std::optional<Record> ModuleDirectories::record_of(const std::string& target) const {
  return is_symbolic_link(target) ? std::nullopt : read_record(record_path(target));
}

std::vector<std::string> ModuleDirectories::recorded() const {
  return strings_of(list_directory(records_),
                    [&](const std::string& name) { return absolute_path(percent_decode(name), change_.root()); });
}

std::optional<std::vector<std::string>> ModuleDirectories::edits_since_release(const std::string& target) {
  const Release release = Release::in_directory(target);
  if (!is_forge_name(release.title) || !VersionRange().includes(release.version)) return std::nullopt;
  try {
    const std::string directory = change_.stage(target);
    Forge(sources_).unpack(release.title, release.version, "", directory);
    return differences_from_release(target, list_files(directory));
  } catch (const Error& error) {
    log::info(fmt::format("cannot compare {} with its release: {}", target, error.message()));
    return std::nullopt;
  }
}

/// Nothing if there is no telling where the directory came from.
std::optional<std::vector<std::string>> ModuleDirectories::unsaved_work(const std::string& target,
                                                                        const Listing* replacement) {
  if (is_symbolic_link(target) || !is_directory(target)) return std::nullopt;
  const std::optional<Record> record = record_of(target);
  if (entry_exists(target + "/.git")) {
    const bool ours = record && is_plain_checkout(target, record->pin.commit);
    return ours ? changed_files(target, record->files) : unsaved_git_work(target);
  }
  if (replacement != nullptr && differences_from_release(target, *replacement).empty())
    return std::vector<std::string>();
  if (record && (!record->pin.git.empty() || is_locked_copy(record->pin, target))) {
    return changed_files(target, record->files);
  }
  if (auto edits = edits_since_release(target)) return edits;
  return record ? std::optional(changed_files(target, record->files)) : std::nullopt;
}

void ModuleDirectories::protect(const std::string& target, const Listing* replacement) {
  if (force_ || !change_.holds(target)) return;
  const std::optional<std::vector<std::string>> work = unsaved_work(target, replacement);
  if (work && work->empty()) return;
  const std::string reason = work ? "has local changes: " + some_names(*work) : "is there, and no deploy put it there";
  const char* discarding = base_name(records_) == kFixtureRecords ? "remove it" : "discard it with --force";
  throw Error("local-edits", "{} {}", target, reason)
      .note(fmt::format("nothing was changed; move it away, or {}", discarding));
}

void ModuleDirectories::install(const std::vector<PinnedModule*>& modules) {
  struct Paths {
    std::string target, staged, staged_record;
  };
  std::vector<Paths> paths;
  for (const PinnedModule* module : modules) {
    const std::string target = module->pin.path_from(change_.root());
    paths.push_back({target, change_.stage(target), change_.stage(record_path(target))});
  }
  run_fetch_jobs(sources_, "installing", modules, [&](size_t index) {
    const Record record = stage_module(sources_, *modules[index], change_.root(), paths[index].staged);
    write_new_file(paths[index].staged_record, record_text(record));
    return std::string();
  });
  for (size_t i = 0; i < modules.size(); ++i) {
    const std::optional<Record> record = read_record(paths[i].staged_record);
    if (!record) throw Error(errors::kDeployFailed, "what was prepared for {} has gone", paths[i].target);
    modules[i]->pin.sha256 = record->pin.sha256;
    modules[i]->pin.content = record->pin.content;
    protect(paths[i].target, &record->files);
    change_.replace(paths[i].staged, paths[i].target);
  }
  for (const Paths& each : paths) change_.replace(each.staged_record, record_path(each.target));
}

void ModuleDirectories::adopt(const std::string& staged, const PinnedModule& module) {
  const std::string target = module.pin.path_from(change_.root());
  const Record record{module.pin, false, list_files(staged)};
  protect(target, &record.files);
  change_.replace(staged, target);
  change_.write(record_path(target), record_text(record));
}

void ModuleDirectories::remove(const std::string& target) {
  protect(target, nullptr);
  for (const std::string& path : {target, record_path(target)}) {
    if (change_.holds(path)) change_.remove(path);
  }
}

}  // namespace bunraku
