// The provider groupadd.

#include <algorithm>

#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

class Groupadd final : public AccountProvider {
 public:
  using AccountProvider::AccountProvider;

  std::vector<std::string> list() override { return strings_of(all_groups(), &GroupEntry::name); }
  /// As in Puppet, the members are shown only where libuser is installed.
  bool audits(std::string_view property) override { return property != "members" || has_libuser(); }

  std::optional<Hash> look_up(Account& group) override {
    const std::optional<GroupEntry> entry = group_named(group.name(), group.local());
    if (!entry) return std::nullopt;
    return Hash{{"gid", Value::integer(entry->gid)}, {"members", Value::strings(entry->members)}};
  }

  void create(Account& group) override {
    check_local_creation(group, group.local() && group_named(group.name()));
    std::vector<std::string> command{uses_libuser(group) ? "lgroupadd" : "groupadd"};
    if (const Value gid = group.get("gid"); gid.is_integer()) add_gid(group, command, gid);
    if (flag(group, "system")) command.emplace_back("-r");
    run_on_account(group, command);
  }

  void destroy(Account& group) override { run_on_account(group, {uses_libuser(group) ? "lgroupdel" : "groupdel"}); }

  void modify(Account& group, std::string_view property, const Value& value) override {
    if (property == "members") {
      change_members(group, merged_names({}, value, true));
      return;
    }
    std::vector<std::string> command{uses_libuser(group) ? "lgroupmod" : "groupmod"};
    add_gid(group, command, value);
    run_on_account(group, command);
  }

 private:
  static void add_gid(Account& group, std::vector<std::string>& command, const Value& gid) {
    command.insert(command.end(), {"-g", ruby_to_s(gid)});
    if (!uses_libuser(group)) {
      if (flag(group, "allowdupe")) command.emplace_back("-o");
      return;
    }
    // libuser's tools take a number twice without being asked to.
    for (const GroupEntry& other : flag(group, "allowdupe") ? std::vector<GroupEntry>() : all_groups(true)) {
      if (other.gid == gid.as_integer())
        throw Error("gid-taken", "GID {} is taken; set allowdupe to share it", other.gid);
    }
  }

  /// One at a time, so that those who stay are never out of the group, and an unknown user hinders no other change.
  static void change_members(Account& group, const std::vector<std::string>& wanted) {
    const std::vector<std::string> listed =
        merged_names(Value::strings(group_named(group.name(), true).value_or(GroupEntry()).members), {}, false);
    for (const std::string& member : listed) {
      if (flag(group, "auth_membership") && !std::binary_search(wanted.begin(), wanted.end(), member)) {
        run_on_account(group, {"gpasswd", "-d", member});
      }
    }
    std::vector<std::string> unknown;
    for (const std::string& member : wanted) {
      if (std::binary_search(listed.begin(), listed.end(), member)) continue;
      if (user_named(member)) {
        run_on_account(group, {"gpasswd", "-a", member});
      } else {
        unknown.push_back(member);
      }
    }
    if (!unknown.empty()) throw Error("user-unknown", "Could not find user {}", join(unknown, ", "));
  }
};

}  // namespace

constexpr ProviderFactory kGroupaddProvider = make_provider<Groupadd>;

}  // namespace bunraku::engine
