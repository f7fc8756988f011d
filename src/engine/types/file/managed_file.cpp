#include "engine/types/file/managed_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "engine/files/mode.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/account_database.h"
#include "engine/types/file/backup.h"
#include "environment/settings.h"
#include "http/url.h"
#include "support/error.h"
#include "support/redactor.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

constexpr mode_t kUsualFileMode = 0644;
constexpr mode_t kUsualDirectoryMode = 0755;
constexpr auto kUnchangedId = static_cast<uint32_t>(-1);
constexpr std::string_view kDirectoryKept = "Not removing directory; use 'force' to override";

LinkRules without_following(LinkRules rules) {
  rules.follow_last = false;
  return rules;
}

bool names_directory(const PathHandle& handle) { return S_ISDIR(handle.status().value_or(FileStatus()).st_mode); }

bool needs_no_quoting(std::string_view path) {
  return std::all_of(path.begin(), path.end(), [](char c) { return is_word(c) || contains("/.-+,:@", {&c, 1}); });
}

}  // namespace

std::optional<uint32_t> OwnerCache::number(Ownership role, const Value& account) {
  if (std::exchange(change_count_, run_.change_count()) != run_.change_count()) {
    users_.clear();
    groups_.clear();
  }
  const auto [entry, added] = (role == Ownership::User ? users_ : groups_).try_emplace(ruby_to_s(account));
  if (added) entry->second = role == Ownership::User ? resolve_uid(account) : resolve_gid(account);
  return entry->second;
}

ManagedFile::ManagedFile(Resource& resource, FileSpec spec, OwnerCache& owners)
    : resource_(resource), spec_(std::move(spec)), owners_(owners) {
  inspect();
  if (spec_.found_source || !resource.declared("source").is_undef()) {
    adopt_source();
  } else if (!spec_.content.is_undef()) {
    adopt_literal();
  }
}

void ManagedFile::inspect() {
  handle_ = PathHandle::find(spec_.path, spec_.tree.links);
  status_ = (handle_ ? handle_->status() : std::nullopt).value_or(FileStatus());
}

const PathHandle& ManagedFile::handle() const {
  if (!handle_) throw Error("file-not-found", "{} does not exist", spec_.path);
  return *handle_;
}

SourceFile ManagedFile::find_first_source() const {
  if (spec_.found_source) return *spec_.found_source;
  std::vector<std::string> tried;
  const SourceOptions options = source_options(resource_, spec_);
  for (const std::string& source : spec_.sources) {
    if (std::optional<SourceFile> found = find_source(resource_.run(), source, options)) return std::move(*found);
    tried.push_back(url_for_display(source));
  }
  throw Error("missing-source", "Could not retrieve information from environment {} source(s) {}",
              resource_.run().catalog().environment, join(tried, ", "));
}

void ManagedFile::adopt_source() {
  if (spec_.checksum_value) {
    // The checksum settles whether the file is right, so the source is left alone until it is needed.
    content_.emplace([this](ByteSink sink) { read_source_file(find_first_source(), sink); }, *spec_.checksum,
                     Checksum{spec_.checksum, *spec_.checksum_value});
    return;
  }
  const SourceFile source = find_first_source();
  const std::string_view kind = kind_name(source.status);
  if (spec_.ensure == "absent") return;
  if (kind != "file" && kind != "directory" && kind != "link") {
    throw Error("source-irregular", "the source {} is a {}, which cannot be copied", source.location, kind);
  }
  spec_.ensure = kind;
  if (kind == "link") spec_.targets = {source.link_target};
  if (!source.remote) adopt_permissions(source.status);
  if (kind != "file") return;
  std::optional<Checksum> stated = source.stated_checksum;
  const auto produce = [source](ByteSink sink) { read_source_file(source, sink); };
  if (!stated && source.remote) {
    content_.emplace(Content::changeable(produce, *spec_.checksum));
    return;
  }
  if (!stated && spec_.checksum->is_time()) stated = checksum_of_file(*spec_.checksum, source.handle(), source.status);
  content_.emplace(produce, *spec_.checksum, stated);
}

void ManagedFile::adopt_permissions(const FileStatus& source) {
  if (spec_.source_permissions == "ignore" || (spec_.source_permissions == "use_when_creating" && exists())) return;
  if (spec_.modes.empty()) spec_.modes = {mode_text(source.st_mode)};
  if (geteuid() != 0) return;
  if (spec_.owners.empty()) spec_.owners = {Value::integer(source.st_uid)};
  if (spec_.groups.empty()) spec_.groups = {Value::integer(source.st_gid)};
}

void ManagedFile::adopt_literal() {
  const std::string_view bytes = spec_.content.as_string();
  if (const std::optional<Checksum> digest = parse_digest(bytes); digest && resource_.run().settings().compat() < 9) {
    const auto from_bucket = [this, sum = digest->value](ByteSink sink) { read_backup(resource_, spec_, sum, sink); };
    content_.emplace(from_bucket, *digest->kind, digest);
    return;
  }
  const auto stated =
      spec_.checksum_value ? std::optional(Checksum{spec_.checksum, *spec_.checksum_value}) : std::nullopt;
  content_.emplace([bytes](ByteSink sink) { sink(bytes); }, *spec_.checksum, stated);
}

std::vector<uint32_t> ManagedFile::wanted_numbers(Ownership role) const {
  std::vector<uint32_t> numbers;
  for (const Value& account : role == Ownership::User ? spec_.owners : spec_.groups) {
    const std::optional<uint32_t> number = owners_.number(role, account);
    if (!number) {
      throw Error("owner-unknown", "Could not find {} {}", role == Ownership::User ? "user" : "group",
                  ruby_to_s(account));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

bool ManagedFile::owned_as_wanted(Ownership role) const {
  const std::vector<uint32_t> numbers = wanted_numbers(role);
  const uint32_t current = role == Ownership::User ? status_.st_uid : status_.st_gid;
  return numbers.empty() || contains(numbers, current);
}

SecurityLabel ManagedFile::wanted_label(const SecurityLabel& current) const {
  SecurityLabel label = current;
  const SecurityLabel usual = spec_.default_label ? default_label(spec_.path, status_.st_mode) : SecurityLabel();
  for (size_t part = 0; part < label.size(); ++part) {
    if (!usual.at(part).empty()) label.at(part) = usual.at(part);
    if (!spec_.label.at(part).empty()) label.at(part) = spec_.label.at(part);
  }
  return label;
}

/// The entry itself, even where links are followed, once it has been backed up. A directory is still in the way.
PathHandle ManagedFile::prepare_replacement() {
  PathHandle entry = PathHandle::require(spec_.path, without_following(spec_.tree.links));
  const FileStatus status = entry.status().value_or(FileStatus());
  back_up(resource_, spec_, entry);
  if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) {
    throw Error("file-is-device", "{} is a device, which is never removed", spec_.path);
  }
  if (!S_ISDIR(status.st_mode) || spec_.force || spec_.still_untidy) return entry;
  // Puppet tries twice, and says so twice.
  resource_.log(log::Level::Notice, std::string(kDirectoryKept));
  resource_.log(log::Level::Notice, std::string(kDirectoryKept));
  throw Error("directory-in-the-way", "{} is a directory, and 'force' is not set", spec_.path);
}

bool ManagedFile::is_spared() const {
  const PathHandle entry = PathHandle::require(spec_.path, without_following(spec_.tree.links));
  const FileStatus status = entry.status().value_or(FileStatus());
  if (spec_.still_untidy) {
    // In no-op mode the entries that would have gone are still there.
    return !spec_.still_untidy(status) || (S_ISDIR(status.st_mode) && !resource_.noop() && !entry.children().empty());
  }
  if (!S_ISDIR(status.st_mode) || spec_.force) return false;
  resource_.log(log::Level::Notice, std::string(kDirectoryKept));
  return true;
}

void ManagedFile::remove() {
  const PathHandle entry = prepare_replacement();
  if (spec_.force) return entry.remove();
  // The kernel refuses a directory that has gained an entry since it was looked at.
  if (unlinkat(entry.directory(), entry.name(), names_directory(entry) ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT) {
    throw system_failure("remove", spec_.path);
  }
}

/// The new file has its final owner and mode before it has its name.
StagedFile::Attributes ManagedFile::new_file_attributes() const {
  StagedFile::Attributes attributes{.mode = kUsualFileMode};
  if (kind() == "file") attributes = {status_.st_uid, status_.st_gid, status_.st_mode & ALLPERMS};
  for (const Ownership role : {Ownership::User, Ownership::Group}) {
    const Array& accounts = role == Ownership::User ? spec_.owners : spec_.groups;
    std::optional<uint32_t>& id = role == Ownership::User ? attributes.user : attributes.group;
    const auto is_current = [&](const Value& account) { return id && owners_.number(role, account) == id; };
    if (accounts.empty() || std::any_of(accounts.begin(), accounts.end(), is_current)) continue;
    // An unknown name fails only once the file is there, as in Puppet.
    const std::optional<uint32_t> wanted = owners_.number(role, accounts.front());
    if (!wanted) continue;
    id = wanted;
    attributes.mode &= ~static_cast<mode_t>(S_ISUID | S_ISGID);
  }
  if (!spec_.modes.empty() && (kind() != "file" || !spec_.accepts_mode(status_.st_mode) || spec_.modes.size() == 1)) {
    attributes.mode = apply_mode(spec_.modes.front(), attributes.mode, false);
  }
  return attributes;
}

void ManagedFile::validate(const PathHandle& staged) const {
  if (!spec_.validate_command) return;
  // The command may be shell text, which a title must never become.
  const std::string path = needs_no_quoting(staged.path()) ? staged.path() : staged.pinned_path();
  const std::string command = replace_all(*spec_.validate_command, spec_.validate_marker, path);
  if (resource_.is_sensitive("validate_cmd")) known_secrets().add(command);
  ProcessOptions options = tool_options();
  options.output = Stream::Excerpt;
  const ProcessResult result = run_process(command_arguments(command), options);
  if (result.succeeded()) return;
  // A validator quotes the lines that it dislikes.
  const bool secret = resource_.is_sensitive("content") || resource_.is_sensitive("validate_cmd");
  throw Error("validation-failed", "Execution of '{}' returned {}: {}",
              resource_.is_sensitive("validate_cmd") ? "[redacted]" : command, result.status,
              secret ? "[output redacted]" : trim(result.output));
}

void ManagedFile::write() {
  const PathHandle entry = prepare_replacement();
  StagedFile staged(spec_.staging_location ? PathHandle::require(absolute_path(entry.name(), *spec_.staging_location),
                                                                 {.run = &resource_.run()})
                                           : entry);
  if (content_) content_->read([&](std::string_view piece) { staged.write(piece); });
  staged.seal(new_file_attributes());
  if (content_) validate(staged.handle());
  if (names_directory(entry)) entry.remove();
  staged.commit(entry);
  finish_change();
}

void ManagedFile::make_directory() {
  std::optional<mode_t> mode;
  if (!spec_.modes.empty()) mode = apply_mode(spec_.modes.front(), kUsualDirectoryMode, true);
  const PathHandle entry = prepare_replacement();
  if (!names_directory(entry)) entry.remove();
  entry.make_directory(mode);
  finish_change();
}

void ManagedFile::make_link() {
  if (spec_.targets.empty()) throw Error("link-without-target", "Cannot create a symlink without a target");
  const PathHandle entry = prepare_replacement();
  if (names_directory(entry)) entry.remove();
  entry.make_link(spec_.targets.front());
  finish_change();
}

void ManagedFile::finish_change() {
  inspect();
  if (!exists()) return;
  for (const Ownership role : {Ownership::User, Ownership::Group}) fix_ownership(role);
  fix_mode();
  fix_label();
}

void ManagedFile::fix_ownership(Ownership role) {
  if (owned_as_wanted(role)) return;
  const uint32_t number = wanted_numbers(role).front();
  handle().set_owner(role == Ownership::User ? number : kUnchangedId, role == Ownership::Group ? number : kUnchangedId);
  status_ = handle().status().value_or(FileStatus());
}

void ManagedFile::fix_mode() {
  if (spec_.accepts_mode(status_.st_mode)) return;
  handle().set_mode(apply_mode(spec_.modes.front(), status_.st_mode, S_ISDIR(status_.st_mode)));
  status_ = handle().status().value_or(FileStatus());
}

void ManagedFile::fix_label() {
  const std::optional<SecurityLabel> current = label_of(handle());
  if (!current) return;
  if (const SecurityLabel wanted = wanted_label(*current); wanted != *current) set_label(handle(), wanted);
}

}  // namespace bunraku::engine
