#include "agent/plugin_sync.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "engine/types/file/content.h"
#include "environment/settings.h"
#include "support/directories.h"
#include "support/error.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/text.h"

namespace bunraku::remote {
namespace {

constexpr mode_t kPluginMode = 0644;
constexpr mode_t kPluginDirectoryMode = 0755;

/// Brings one directory in line with a mount. It is Puppet's recursive, purging file resource, without a resource for
/// each of thousands of files that seldom change.
class Mirror {
 public:
  Mirror(std::string directory, const std::vector<std::string>& ignored, bool keeps_modes)
      : directory_(std::move(directory)),
        staging_(fmt::format("{}/{}incoming", directory_, engine::kStagingPrefix)),
        ignored_(ignored),
        keeps_modes_(keeps_modes) {}

  /// Compares, and downloads what differs into a hidden directory.
  void prepare(const engine::FileServer::Tree& tree) {
    make_directories(directory_);
    remove_tree(staging_);
    for (const auto& [path, file] : tree.entries) {
      // Links are followed by the server, so one that is listed leads nowhere.
      if (file.is_file() || S_ISDIR(file.status.st_mode)) wanted_[path].source = &file;
    }
    walk_tree(directory_ + "/.",
              [&](const std::string& path, const struct stat& status) { return compare(path, status); });
    for (auto& [path, item] : wanted_) {
      if (item.source->is_file() && item.checksum != item.source->stated_checksum->text()) download(item);
    }
  }

  void commit() {
    for (const std::string& path : unwanted_) {
      remove_tree(join_path(directory_, path));
      log_change(path, "ensure", "removed");
    }
    for (const auto& [path, item] : wanted_) install(path, item);
    remove_tree(staging_);
  }

 private:
  struct Item {
    const engine::SourceFile* source = nullptr;
    /// These two are of the local file, if there is one of the right kind.
    std::optional<mode_t> mode;
    std::string checksum;
    std::string staged;
  };

  bool compare(const std::string& path, const struct stat& status) {
    const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, base_name(path)); };
    if (std::any_of(ignored_.begin(), ignored_.end(), matches)) return false;
    const auto found = wanted_.find(path);
    if (found == wanted_.end() || ((found->second.source->status.st_mode ^ status.st_mode) & S_IFMT) != 0) {
      unwanted_.push_back(path);
      return false;
    }
    Item& item = found->second;
    item.mode = status.st_mode & ALLPERMS;
    if (!item.source->is_file()) return true;
    const std::string full_path = join_path(directory_, path);
    engine::Checksummer sum(*item.source->stated_checksum->kind);
    sum.update(read_file(full_path));
    item.checksum = sum.finish().text();
    return false;
  }

  /// External facts need their modes, since that is how a program is told from data.
  mode_t mode_for(const engine::SourceFile& file) const {
    if (!file.is_file()) return kPluginDirectoryMode;
    return keeps_modes_ ? file.status.st_mode & ACCESSPERMS : kPluginMode;
  }

  /// Nothing waits for the disk: the next run checks every file again.
  void download(Item& item) {
    const engine::SourceFile& source = *item.source;
    make_directories(staging_, S_IRWXU);
    item.staged = fmt::format("{}/{}", staging_, downloads_++);
    const Descriptor file(open(item.staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file || fchmod(file.get(), mode_for(source)) != 0) throw system_failure("write", item.staged);
    engine::Content content([&](engine::ByteSink sink) { source.server->read(source, sink); },
                            *source.stated_checksum->kind, source.stated_checksum);
    try {
      content.read([&](std::string_view piece) { write_all(file.get(), piece, item.staged); });
    } catch (Error& error) {
      error.prefix(source.location);
      throw;
    }
  }

  void install(const std::string& path, const Item& item) const {
    const std::string full_path = join_path(directory_, path);
    const engine::SourceFile& source = *item.source;
    if (!item.staged.empty()) {
      if (rename(item.staged.c_str(), full_path.c_str()) != 0) throw system_failure("write", full_path);
      const std::string sum = source.stated_checksum->text();
      log_change(path, item.mode ? "content" : "ensure",
                 item.mode ? fmt::format("content changed '{}' to '{}'", item.checksum, sum)
                           : fmt::format("defined content as '{}'", sum));
    } else if (!item.mode) {
      make_directories(full_path, kPluginDirectoryMode);
      log_change(path, "ensure", "created");
    } else if (keeps_modes_ && source.is_file() && *item.mode != mode_for(source)) {
      if (chmod(full_path.c_str(), mode_for(source)) != 0) throw system_failure("set the mode of", full_path);
      log_change(path, "mode", fmt::format("mode changed '{:04o}' to '{:04o}'", *item.mode, mode_for(source)));
    }
  }

  void log_change(const std::string& path, std::string_view property, std::string message) const {
    log::write(
        {.source = fmt::format("/File[{}]/{}", join_path(directory_, path), property), .message = std::move(message)});
  }

  std::string directory_;
  std::string staging_;
  const std::vector<std::string>& ignored_;
  bool keeps_modes_;
  std::map<std::string, Item> wanted_;
  std::vector<std::string> unwanted_;
  size_t downloads_ = 0;
};

}  // namespace

bool sync_plugins(const Settings& settings, engine::FileServer& server) {
  engine::TreeOptions tree{.most_files = -1};
  const std::string patterns = settings.string("pluginsignore");
  for (const std::string_view pattern : split(patterns, " ")) {
    if (!pattern.empty()) tree.ignore.emplace_back(pattern);
  }
  const auto plugins = server.list(settings.string("pluginsource"), {.follow_links = true}, tree);
  if (!plugins) return false;

  log::info("Retrieving pluginfacts");
  const std::string facts_source = settings.string("pluginfactsource");
  const auto facts = server.list(facts_source, {.follow_links = true, .permissions = "use"}, tree);
  if (!facts) throw Error("missing-source", "the server has no {}", facts_source);
  Mirror facts_mirror(settings.string("pluginfactdest"), tree.ignore, true);
  facts_mirror.prepare(*facts);

  log::info("Retrieving plugin");
  Mirror plugins_mirror(settings.string("plugindest"), tree.ignore, false);
  plugins_mirror.prepare(*plugins);
  facts_mirror.commit();
  plugins_mirror.commit();
  return true;
}

}  // namespace bunraku::remote
