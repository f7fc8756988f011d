#include "server/work/file_server.h"

#include <algorithm>

#include "environment/tree_pin.h"
#include "server/work/mounted_file.h"
#include "support/directories.h"
#include "support/glob.h"
#include "support/number_text.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

/// The mounts that lay every module's directory of one name over each other.
constexpr std::pair<std::string_view, std::string_view> kMergedMounts[] = {
    {"plugins", "lib"}, {"pluginfacts", "facts.d"}, {"locales", "locales"}};

std::string_view merged_directory(std::string_view mount) {
  for (const auto& [name, directory] : kMergedMounts) {
    if (name == mount) return directory;
  }
  return "";
}

/// Removes the first name from `path`, and returns it.
std::string_view take_segment(std::string_view& path) {
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(path.size(), path.find_first_not_of('/', name.size())));
  return name;
}

int64_t number_field(const Fields& fields, std::string_view name, int64_t fallback) {
  const std::string text = fields.get(name);
  if (text.empty() || text == "infinite") return fallback;
  const std::optional<int64_t> number = ruby_integer(text, 10);
  if (!number) throw http_error(400, fmt::format("{} must be a number", name));
  return *number;
}

std::string choice_field(const Fields& fields, std::string_view name, const std::vector<std::string>& choices) {
  std::string text = fields.get(name, choices.front());
  if (contains(choices, text)) return text;
  throw http_error(400, fmt::format("{} must be one of {}", name, join(choices, ", ")));
}

/// JSON cannot hold other bytes, and a name with them replaced would be another file's.
std::string checked_name(std::string name, const std::string& path) {
  if (!utf8::find_invalid(name)) return name;
  throw Error(errors::kNameNotServed, "cannot serve {}: a name or a link's target there is not UTF-8", path);
}

/// A path in a mount, with all that is needed to describe what is there.
class MountedTree {
 public:
  MountedTree(std::string path, Boundary boundary, const FileOptions& options, const std::function<void()>& on_progress)
      : path_(std::move(path)), boundary_(std::move(boundary)), options_(options), on_progress_(on_progress) {}

  /// `relative` is undef for a lone file.
  Hash describe(const MountedFile& file, const Value& relative) const {
    const engine::FileStatus& status = file.status();
    const bool own = options_.with_permissions;
    return {
        {"path", Value::string(path_)},
        {"relative_path", relative},
        {"links", Value::string(options_.follow_links ? "follow" : "manage")},
        {"owner", Value::integer(own ? status.st_uid : 0)},
        {"group", Value::integer(own ? status.st_gid : 0)},
        {"mode", Value::integer(own ? status.st_mode & ALLPERMS : 0644)},
        {"checksum", checksum_of(file)},
        {"type", Value::string(engine::kind_name(status))},
        {"destination", S_ISLNK(status.st_mode) ? Value::string(checked_name(file.link_target(), path_)) : Value()}};
  }

  /// Adds `file` and what it holds, but for the paths that an earlier tree has `claimed`.
  void list(const MountedFile& file, const std::string& relative, StringSet& claimed, std::vector<Hash>& listing) {
    check_stack();
    if (claimed.insert(relative).second) listing.push_back(describe(file, Value::string(relative)));
    if (options_.most_files > 0 && std::cmp_greater(listing.size() - 1, options_.most_files)) {
      throw Error("tree-too-large", "{} has more entries than the {} that max_files allows", path_,
                  options_.most_files);
    }
    const auto is_this = [&](const engine::FileStatus& other) { return engine::same_file(other, file.status()); };
    if (!S_ISDIR(file.status().st_mode) || std::cmp_greater_equal(above_.size(), options_.depth) ||
        std::ranges::any_of(above_, is_this)) {
      return;
    }
    above_.push_back(file.status());
    for (const std::string& name : file.names()) {
      const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, name); };
      if (std::ranges::any_of(options_.ignore, matches)) continue;
      const auto child = file.child(checked_name(name, path_), options_.follow_links, boundary_);
      if (child) list(*child, relative == "." ? name : join_path(relative, name), claimed, listing);
    }
    above_.pop_back();
  }

 private:
  /// A link that is copied as a link may lead anywhere. It then has no checksum.
  Value checksum_of_target(const MountedFile& link, const engine::ChecksumKind& kind) const {
    try {
      const std::optional<MountedFile> target = MountedFile::open(link.real_path(), true, boundary_);
      return target && S_ISREG(target->status().st_mode) ? Value::string(target->checksum(kind, on_progress_).text())
                                                         : Value();
    } catch (const Error&) {
      return {};
    }
  }

  Value checksum_of(const MountedFile& file) const {
    const mode_t mode = file.status().st_mode;
    const engine::ChecksumKind* kind = options_.checksum;
    if (!S_ISREG(mode) && !S_ISLNK(mode)) kind = engine::ChecksumKind::named(S_ISDIR(mode) ? "ctime" : "none");
    const Value text =
        S_ISLNK(mode) ? checksum_of_target(file, *kind) : Value::string(file.checksum(*kind, on_progress_).text());
    return Value::hash({{"type", Value::string(kind->name)}, {"value", text}});
  }

  std::string path_;
  Boundary boundary_;
  const FileOptions& options_;
  const std::function<void()>& on_progress_;
  std::vector<engine::FileStatus> above_;
};

}  // namespace

FileOptions::FileOptions(const Fields& fields, std::string_view default_checksum)
    : follow_links(choice_field(fields, "links", {"manage", "follow", "ignore"}) == "follow"),
      with_permissions(choice_field(fields, "source_permissions", {"ignore", "use", "use_when_creating"}) != "ignore"),
      checksum(engine::ChecksumKind::named(fields.get("checksum_type", default_checksum))),
      depth(fields.get("recurse", "false") == "false" ? 0 : number_field(fields, "recurselimit", INT64_MAX)),
      most_files(number_field(fields, "max_files", 0)),
      ignore(fields.all("ignore")) {
  if (checksum == nullptr) throw http_error(400, "checksum_type names no known kind of checksum");
}

FileServer::FileServer(const Environment& environment, std::string node, std::function<void()> on_progress)
    : environment_(environment),
      local_(environment, std::move(node)),
      served_(environment),
      on_progress_(std::move(on_progress)) {}

std::vector<FileServer::Candidate> FileServer::candidates(std::string_view key) {
  if (contains(fmt::format("/{}/", key), "/../")) throw http_error(400, "a path may not leave its mount with '..'");
  const std::string_view mount = take_segment(key);
  std::vector<Candidate> found;
  const auto add = [&](const std::string& directory, const std::string& module_directory) {
    found.push_back({absolute_path(join_path(directory, key)), absolute_path(directory), module_directory});
  };
  if (const std::string_view directory = merged_directory(mount); !directory.empty()) {
    // A first sync asks for each plugin in turn, and most modules lack any given one. The listing before it has
    // checked every module against the lock.
    const std::vector<Module> modules =
        key.empty() ? synced_modules(environment_) : synced_modules_with(environment_, join_path(directory, key));
    for (const Module& module : modules) add(join_path(module.path(), directory), module.path());
  } else if (mount == "modules" || mount == "scripts" || mount == "tasks") {
    const Module* module = environment_.find_module(take_segment(key));
    if (module != nullptr) add(join_path(module->path(), mount == "modules" ? "files" : mount), module->path());
  } else if (const std::optional<std::string> root = local_.locate("", mount)) {
    add(environment_.pin().locate(*root), "");
  } else {
    throw Error("mount-unknown", "there is no mount named '{}'", mount)
        .note(fmt::format("a module's files are under puppet:///modules/; other mounts are in {}",
                          environment_.settings().string("fileserverconfig")));
  }
  return found;
}

/// Nothing if the mount's directory is absent. A module's may be a link, but only to what a link in it could lead to.
std::optional<Boundary> FileServer::boundary_of(const Candidate& candidate) {
  Boundary outer{"/"};
  if (!candidate.module_directory.empty()) {
    const std::optional<MountedFile> module = MountedFile::open(candidate.module_directory, true, outer);
    if (!module) return std::nullopt;
    outer = {join_path(module->real_path(), base_name(candidate.mount_directory)), &served_};
  }
  const std::optional<MountedFile> directory = MountedFile::open(candidate.mount_directory, true, outer);
  return directory ? std::optional(Boundary{directory->real_path(), &served_}) : std::nullopt;
}

/// A path that is absent because of a link on the way to it is an error too.
void FileServer::refuse_bad_link_above(const Candidate& candidate) {
  const std::optional<Boundary> boundary = boundary_of(candidate);
  std::string above(parent_path(candidate.path));
  while (boundary && above.size() > candidate.mount_directory.size() && !MountedFile::open(above, true, *boundary)) {
    above = std::string(parent_path(above));
  }
}

void FileServer::each_match(std::string_view key, bool follow_links, Visitor visit) {
  const bool merged = !merged_directory(key.substr(0, key.find('/'))).empty();
  for (const Candidate& candidate : candidates(key)) {
    // Many modules lack a merged mount's directory, which one call can tell.
    if (merged && !entry_exists(candidate.path)) continue;
    const std::optional<Boundary> boundary = boundary_of(candidate);
    if (!boundary) continue;
    const bool follow = follow_links || candidate.path == candidate.mount_directory;
    const std::optional<MountedFile> file = MountedFile::open(candidate.path, follow, *boundary);
    if (!file) refuse_bad_link_above(candidate);
    if (file && !visit(*file, candidate.path, *boundary)) return;
  }
}

std::optional<Hash> FileServer::metadata(std::string_view key, const FileOptions& options) {
  std::optional<Hash> found;
  each_match(key, options.follow_links, [&](const MountedFile& file, const auto& path, const auto& boundary) {
    found = MountedTree(path, boundary, options, on_progress_).describe(file, {});
    return false;
  });
  return found;
}

std::optional<std::vector<Hash>> FileServer::metadata_list(std::string_view key, const FileOptions& options) {
  std::vector<Hash> listing;
  StringSet claimed;
  std::string_view below = key;
  const bool whole_merged_mount = !merged_directory(take_segment(below)).empty() && below.empty();
  // Unrecursed, Puppet's agent is asking whether the environment exists. After an error it would skip the sync.
  if (!whole_merged_mount || options.depth > 0) {
    each_match(key, options.follow_links, [&](const MountedFile& file, const auto& path, const auto& boundary) {
      MountedTree(path, boundary, options, on_progress_).list(file, ".", claimed, listing);
      return true;
    });
  }
  if (!listing.empty()) return listing;
  if (!whole_merged_mount) return std::nullopt;
  // With no plugins there is still an empty directory, so that the agent removes those that it has.
  const std::string stand_in = environment_.directory().empty() ? "/" : environment_.directory();
  const std::optional<MountedFile> directory = MountedFile::open(stand_in, true, {"/"});
  if (directory)
    listing.push_back(MountedTree(stand_in, {"/"}, options, on_progress_).describe(*directory, Value::string(".")));
  return listing;
}

std::optional<Reply> FileServer::content(std::string_view key) {
  std::optional<Reply> found;
  each_match(key, true, [&](const MountedFile& file, const auto& /*path*/, const auto& /*boundary*/) {
    if (S_ISREG(file.status().st_mode)) found = file_reply(file.reader());
    return false;
  });
  return found;
}

Reply file_reply(const Descriptor& file) {
  constexpr off_t kLargestInReply = 256 << 10;
  Reply reply{.content_type = std::string(kBytesType)};
  engine::FileStatus status{};
  if (fstat(file.get(), &status) == 0 && status.st_size > kLargestInReply) {
    reply.file = path_of_descriptor(file);
    reply.file_stamp = FileStamp::of(status);
  } else {
    reply.body = read_all(file.get(), "a file that is being served");
  }
  return reply;
}

}  // namespace bunraku::server
