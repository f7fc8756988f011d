#include "engine/types/account_database.h"

#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "catalog/parameter_values.h"
#include "support/error.h"
#include "support/file_stamp.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

std::optional<UserEntry> entry_of(const passwd* user) {
  if (user == nullptr) return std::nullopt;
  return UserEntry{user->pw_name,          user->pw_uid,
                   user->pw_gid,           or_empty(user->pw_gecos),
                   or_empty(user->pw_dir), or_empty(user->pw_shell)};
}

std::optional<GroupEntry> entry_of(const group* group) {
  if (group == nullptr) return std::nullopt;
  GroupEntry entry{group->gr_name, group->gr_gid};
  for (char** member = group->gr_mem; member != nullptr && *member != nullptr; ++member) {
    entry.members.emplace_back(*member);
  }
  return entry;
}

/// Calls `read` until it gives null. The C library gives null for running out of memory too, and the list would then
/// seem whole.
template <class Entry, class Reader>
std::vector<Entry> read_accounts(Reader read) {
  std::vector<Entry> entries;
  for (errno = 0; auto entry = entry_of(read()); errno = 0) entries.push_back(std::move(*entry));
  if (errno == ENOMEM || errno == EIO) throw system_failure("list", "the accounts");
  return entries;
}

/// The entries of one file, which is read again only if it has changed. They last until the next call.
template <class Entry, class Reader>
const std::vector<Entry>& read_account_file(const char* path, Reader read) {
  static std::vector<Entry> entries;
  static std::optional<FileStamp> known;
  const std::optional<FileStamp> stamp = FileStamp::of(path);
  if (stamp && stamp == known) return entries;
  const bool settled = stamp && !stamp->is_recent();
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path, "re"), std::fclose);
  if (!file) throw system_failure("read", path);
  entries = read_accounts<Entry>([&] { return read(file.get()); });
  known = settled ? stamp : std::nullopt;
  return entries;
}

const std::vector<UserEntry>& local_users() { return read_account_file<UserEntry>("/etc/passwd", fgetpwent); }
const std::vector<GroupEntry>& local_groups() { return read_account_file<GroupEntry>("/etc/group", fgetgrent); }

template <class Entry>
std::optional<Entry> entry_named(const std::vector<Entry>& entries, const std::string& name) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  return found != entries.end() ? std::optional(*found) : std::nullopt;
}

/// The largest value is no id: to the kernel it means "unchanged".
std::optional<uint32_t> account_number(const Value& id) {
  const std::optional<int64_t> number = integer_in(id);
  return number && *number >= 0 && *number < UINT32_MAX ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

bool is_account_name(const std::string& name) { return name.find('\0') == std::string::npos; }

}  // namespace

std::optional<UserEntry> find_user(const Value& id) {
  const std::optional<uint32_t> number = account_number(id);
  return number ? entry_of(getpwuid(*number)) : user_named(ruby_to_s(id));
}

std::optional<GroupEntry> find_group(const Value& id) {
  const std::optional<uint32_t> number = account_number(id);
  return number ? entry_of(getgrgid(*number)) : group_named(ruby_to_s(id));
}

std::optional<UserEntry> user_named(const std::string& name, bool local) {
  if (!is_account_name(name)) return std::nullopt;
  return local ? entry_named(local_users(), name) : entry_of(getpwnam(name.c_str()));
}

std::optional<GroupEntry> group_named(const std::string& name, bool local) {
  if (!is_account_name(name)) return std::nullopt;
  return local ? entry_named(local_groups(), name) : entry_of(getgrnam(name.c_str()));
}

std::optional<ShadowEntry> shadow_of(const std::string& name) {
  const spwd* entry = getspnam(name.c_str());
  if (entry == nullptr) return std::nullopt;
  return ShadowEntry{or_empty(entry->sp_pwdp), entry->sp_min, entry->sp_max, entry->sp_warn, entry->sp_expire};
}

std::vector<UserEntry> all_users(bool local) {
  if (local) return local_users();
  setpwent();
  std::vector<UserEntry> users = read_accounts<UserEntry>(getpwent);
  endpwent();
  return users;
}

std::vector<GroupEntry> all_groups(bool local) {
  if (local) return local_groups();
  setgrent();
  std::vector<GroupEntry> groups = read_accounts<GroupEntry>(getgrent);
  endgrent();
  return groups;
}

std::vector<std::string> supplementary_groups(const UserEntry& user, bool local) {
  // Listing every group would also find those that share a number, but a directory service may refuse to.
  std::vector<std::string> names;
  const auto consider = [&](const GroupEntry& group) {
    if (contains(group.members, user.name) && !contains(names, group.name)) names.push_back(group.name);
  };
  const std::vector<GroupEntry>& groups = local_groups();
  std::ranges::for_each(groups, consider);
  for (const gid_t gid : local ? std::vector<gid_t>() : groups_of_user(user.name, user.gid)) {
    if (std::ranges::find(groups, gid, &GroupEntry::gid) != groups.end()) continue;
    if (const std::optional<GroupEntry> group = entry_of(getgrgid(gid))) consider(*group);
  }
  return names;
}

std::optional<uid_t> resolve_uid(const Value& id) {
  if (integer_in(id)) return account_number(id);
  const std::optional<UserEntry> user = find_user(id);
  return user ? std::optional(user->uid) : std::nullopt;
}

std::optional<gid_t> resolve_gid(const Value& id) {
  if (integer_in(id)) return account_number(id);
  const std::optional<GroupEntry> group = find_group(id);
  return group ? std::optional(group->gid) : std::nullopt;
}

void set_identity(ProcessOptions& options, const Value& user, const Value& group) {
  if (user.truthy()) {
    const std::optional<UserEntry> entry = find_user(user);
    if (!entry) throw Error("user-unknown", "Could not find user {}", ruby_to_s(user));
    options.group = entry->gid;
    if (entry->uid != geteuid() || entry->uid != getuid()) {
      options.user = entry->uid;
      options.groups = groups_of_user(entry->name, entry->gid);
    }
  }
  if (group.truthy()) {
    options.group = resolve_gid(group);
    if (!options.group) throw Error("group-unknown", "Could not find group {}", ruby_to_s(group));
  }
}

}  // namespace bunraku::engine
