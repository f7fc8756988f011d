#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "value/value.h"

// Users and groups as the name service knows them, or with `local` as /etc/passwd and /etc/group alone do.
namespace bunraku::engine {

struct UserEntry {
  std::string name;
  uid_t uid;
  gid_t gid;
  std::string comment;
  std::string home;
  std::string shell;
};

struct GroupEntry {
  std::string name;
  gid_t gid;
  std::vector<std::string> members;
};

/// Numbers are days, and -1 where the field is empty.
struct ShadowEntry {
  std::string password;
  int64_t min_age;
  int64_t max_age;
  int64_t warn_days;
  int64_t expiry;
};

/// By name, or by number for an Integer or a string of digits.
std::optional<UserEntry> find_user(const Value& id);
std::optional<GroupEntry> find_group(const Value& id);
std::optional<UserEntry> user_named(const std::string& name, bool local = false);
std::optional<GroupEntry> group_named(const std::string& name, bool local = false);
/// Nothing without the right to read it.
std::optional<ShadowEntry> shadow_of(const std::string& name);

std::vector<UserEntry> all_users(bool local = false);
std::vector<GroupEntry> all_groups(bool local = false);
/// The groups that list the user as a member.
std::vector<std::string> supplementary_groups(const UserEntry& user, bool local = false);

/// A number stands for itself, whether or not an account has it.
std::optional<uid_t> resolve_uid(const Value& id);
std::optional<gid_t> resolve_gid(const Value& id);

/// Has a program run as `user` and `group`, unless they are undef or false. Without a group, the user's own is taken.
/// Throws Error if there is no such account.
void set_identity(ProcessOptions& options, const Value& user, const Value& group);

}  // namespace bunraku::engine
