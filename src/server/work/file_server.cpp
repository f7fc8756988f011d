#include "server/work/file_server.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "server/work/mounted_file.h"
#include "support/glob.h"
#include "support/number_text.h"
#include "support/stack_guard.h"
#include "support/text.h"

namespace bunraku::server {
namespace {

/// The mounts that lay every module's folder of one name over each other.
constexpr std::pair<std::string_view, std::string_view> kMergedMounts[] = {
    {"plugins", "lib"}, {"pluginfacts", "facts.d"}, {"locales", "locales"}};

std::string_view merged_folder(std::string_view mount) {
  for (const auto& [name, folder] : kMergedMounts) {
    if (name == mount) return folder;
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
  if (!number) throw refusal(400, fmt::format("{} must be a number", name));
  return *number;
}

std::string choice_field(const Fields& fields, std::string_view name, const std::vector<std::string>& choices) {
  std::string text = fields.get(name, choices.front());
  if (std::find(choices.begin(), choices.end(), text) != choices.end()) return text;
  throw refusal(400, fmt::format("{} must be one of {}", name, join(choices, ", ")));
}

/// The real path of a mount's folder, which a module must not redirect to somewhere outside itself.
std::optional<std::string> boundary_of(const std::string& mount_folder, const std::string& module_folder) {
  const auto module = MountedFile::open(module_folder.empty() ? "/" : module_folder, true, "/");
  const auto folder = module ? MountedFile::open(mount_folder, true, module->real_path()) : std::nullopt;
  if (!folder || (!module_folder.empty() && folder->real_path() == module->real_path())) return std::nullopt;
  return folder->real_path();
}

/// A path in a mount, with all that is needed to describe what is there.
class MountedTree {
 public:
  MountedTree(std::string path, std::string boundary, const FileOptions& options)
      : path_(std::move(path)), boundary_(std::move(boundary)), options_(options) {}

  /// `relative` is undef for a lone file.
  Hash describe(const MountedFile& file, const Value& relative) const {
    const engine::FileStatus& status = file.status();
    const bool own = options_.with_permissions;
    Hash data;
    data.set("path", Value::string(path_)).set("relative_path", relative);
    data.set("links", Value::string(options_.follow_links ? "follow" : "manage"));
    data.set("owner", Value::integer(own ? status.st_uid : geteuid()));
    data.set("group", Value::integer(own ? status.st_gid : getegid()));
    data.set("mode", Value::integer(own ? status.st_mode & ALLPERMS : 0644));
    data.set("checksum", checksum_of(file)).set("type", Value::string(engine::kind_name(status)));
    data.set("destination", S_ISLNK(status.st_mode) ? Value::string(file.link_target()) : Value());
    return data;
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
        std::any_of(above_.begin(), above_.end(), is_this)) {
      return;
    }
    above_.push_back(file.status());
    for (const std::string& name : file.names()) {
      const auto matches = [&](const std::string& pattern) { return glob_matches(pattern, name); };
      if (std::any_of(options_.ignore.begin(), options_.ignore.end(), matches)) continue;
      const auto child = file.child(name, options_.follow_links, boundary_);
      if (child) list(*child, relative == "." ? name : join_path(relative, name), claimed, listing);
    }
    above_.pop_back();
  }

 private:
  Value checksum_of(const MountedFile& file) const {
    const mode_t mode = file.status().st_mode;
    const engine::ChecksumKind* kind = options_.checksum;
    if (!S_ISREG(mode) && !S_ISLNK(mode)) kind = engine::ChecksumKind::named(S_ISDIR(mode) ? "ctime" : "none");
    Value text;
    if (!S_ISLNK(mode)) {
      text = Value::string(file.checksum(*kind).text());
    } else if (const auto target = MountedFile::open(file.real_path(), true, "/");
               target && S_ISREG(target->status().st_mode) && target->real_path().starts_with(boundary_ + "/")) {
      text = Value::string(target->checksum(*kind).text());
    }
    return Value::hash(std::move(Hash().set("type", Value::string(kind->name)).set("value", text)));
  }

  std::string path_;
  std::string boundary_;
  const FileOptions& options_;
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
  if (checksum == nullptr) throw refusal(400, "checksum_type names no known kind of checksum");
}

FileServer::FileServer(const Environment& environment, std::string node)
    : environment_(environment), local_(environment, std::move(node)) {}

/// The copies that compiles use: the winners on the module path, then the vendored ones, which need not be on it.
std::vector<const Module*> FileServer::synced_modules() {
  std::vector<const Module*> modules = environment_.modules();
  const std::string folder = environment_.settings().string("vendormoduledir");
  if (vendored_.empty() && !folder.empty()) vendored_ = modules_in(absolute_path(folder));
  for (const Module& module : vendored_) {
    if (environment_.find_module(module.name()) == nullptr) modules.push_back(&module);
  }
  return modules;
}

std::vector<FileServer::Candidate> FileServer::candidates(std::string_view key) {
  if (contains(fmt::format("/{}/", key), "/../")) throw refusal(400, "a path may not leave its mount with '..'");
  const std::string_view mount = take_segment(key);
  std::vector<Candidate> found;
  const auto add = [&](const std::string& folder, const std::string& module_folder) {
    found.push_back({absolute_path(join_path(folder, key)), absolute_path(folder), module_folder});
  };
  if (const std::string_view folder = merged_folder(mount); !folder.empty()) {
    for (const Module* module : synced_modules()) add(join_path(module->path(), folder), module->path());
  } else if (mount == "modules" || mount == "scripts" || mount == "tasks") {
    const Module* module = environment_.find_module(take_segment(key));
    if (module != nullptr) add(join_path(module->path(), mount == "modules" ? "files" : mount), module->path());
  } else if (const std::optional<std::string> root = local_.locate("", mount)) {
    add(*root, "");
  } else {
    throw Error("mount-unknown", "there is no mount named '{}'", mount)
        .note(fmt::format("a module's files are under puppet:///modules/; other mounts are in {}",
                          environment_.settings().string("fileserverconfig")));
  }
  return found;
}

void FileServer::each_match(std::string_view key, bool follow_links, Visitor visit) {
  for (const Candidate& candidate : candidates(key)) {
    // Most modules lack any given plugin, which one call can tell.
    if (engine::FileStatus status{}; lstat(candidate.path.c_str(), &status) != 0 && errno == ENOENT) continue;
    const std::optional<std::string> boundary = boundary_of(candidate.mount_folder, candidate.module_folder);
    const bool follow = follow_links || candidate.path == candidate.mount_folder;
    const auto file = boundary ? MountedFile::open(candidate.path, follow, *boundary) : std::nullopt;
    if (file && !visit(*file, candidate.path, *boundary)) return;
  }
}

std::optional<Hash> FileServer::metadata(std::string_view key, const FileOptions& options) {
  std::optional<Hash> found;
  each_match(key, options.follow_links, [&](const MountedFile& file, const auto& path, const auto& boundary) {
    found = MountedTree(path, boundary, options).describe(file, {});
    return false;
  });
  return found;
}

std::optional<std::vector<Hash>> FileServer::metadata_list(std::string_view key, const FileOptions& options) {
  std::vector<Hash> listing;
  StringSet claimed;
  each_match(key, options.follow_links, [&](const MountedFile& file, const auto& path, const auto& boundary) {
    MountedTree(path, boundary, options).list(file, ".", claimed, listing);
    return true;
  });
  if (!listing.empty()) return listing;
  if (merged_folder(take_segment(key)).empty() || !key.empty()) return std::nullopt;
  // With no plugins there is still an empty folder, so that the agent removes those that it has.
  const std::string stand_in = environment_.directory().empty() ? "/" : environment_.directory();
  const std::optional<MountedFile> folder = MountedFile::open(stand_in, true, "/");
  if (folder) listing.push_back(MountedTree(stand_in, "/", options).describe(*folder, Value::string(".")));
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
