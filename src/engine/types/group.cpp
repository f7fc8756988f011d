#include <algorithm>

#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "engine/types/native_types.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

class MembersProperty final : public AccountProperty {
 public:
  MembersProperty(Account& group, Value current, Value wanted, bool exclusive)
      : AccountProperty(group, Symbol("members"), std::move(current)), exclusive_(exclusive) {
    desired_ = std::move(wanted);
  }

  bool in_sync() override { return merged_names(current_, {}, false) == merged_names(current_, desired_, exclusive_); }
  std::string text_of(const Value& value) override { return join(texts_of(value), ","); }
  std::string desired_text() override { return join(merged_names(current_, desired_, exclusive_), ","); }

 private:
  bool exclusive_;
};

class Group final : public Account {
 public:
  using Account::Account;

  void configure() override {
    Account::configure();
    exclusive_members_ = flag(*this, "auth_membership", false);
    for (const Value& gid : items_of(declared("gid"))) {
      if (!integer_in(gid)) reject_value(*this, "gid", "a number");
    }
  }

 protected:
  bool present_by_default() override { return true; }

  bool supports(std::string_view attribute) override {
    // As in Puppet, `resource` and `audit => all` list the members only where libuser is installed.
    if (attribute == "members") return has_feature("manages_members", !declared(attribute).is_undef() || has_libuser());
    if (attribute == "forcelocal") return has_feature("manages_local_users_and_groups", true);
    return attribute != "attributes" || has_feature("manages_aix_lam", false);
  }

  std::unique_ptr<Property> make_property(Symbol name, Value current) override {
    if (name != "members") return std::make_unique<AccountProperty>(*this, name, std::move(current));
    members_ = members_for_now(current);
    return std::make_unique<MembersProperty>(*this, std::move(current), members_, exclusive_members_);
  }

  std::optional<Hash> look_up() override {
    const std::optional<GroupEntry> entry = group_named(name(), local());
    if (!entry) return std::nullopt;
    return Hash().set("gid", Value::integer(entry->gid)).set("members", Value::strings(entry->members));
  }

  void create() override {
    check_local_creation(local() && group_named(name()));
    std::vector<std::string> command{uses_libuser() ? "lgroupadd" : "groupadd"};
    if (const Value gid = get("gid"); gid.is_integer()) add_gid(command, gid);
    if (system_) command.emplace_back("-r");
    run_on_account(command);
    if (!members_.is_undef()) modify(Symbol("members"), members_);
  }

  void destroy() override { run_on_account({uses_libuser() ? "lgroupdel" : "groupdel"}); }

  void modify(Symbol property, const Value& value) override {
    if (property == "members") {
      change_members(merged_names({}, value, true));
      return;
    }
    std::vector<std::string> command{uses_libuser() ? "lgroupmod" : "groupmod"};
    add_gid(command, value);
    run_on_account(command);
  }

 private:
  void add_gid(std::vector<std::string>& command, const Value& gid) {
    command.insert(command.end(), {"-g", ruby_to_s(gid)});
    if (!uses_libuser()) {
      if (allow_duplicate_) command.emplace_back("-o");
      return;
    }
    // libuser's tools take a number twice without being asked to.
    for (const GroupEntry& other : allow_duplicate_ ? std::vector<GroupEntry>() : all_groups(true)) {
      if (other.gid == gid.as_integer())
        throw Error("gid-taken", "GID {} is taken; set allowdupe to share it", other.gid);
    }
  }

  /// `members`, less the users that the catalog has yet to create. They may need the group first, so they join later.
  Value members_for_now(const Value& current) {
    const Value given = declared("members");
    if (given.is_undef()) return {};
    if (module_provider() != nullptr) return Value::array(items_of(given));
    const std::vector<std::string> listed = merged_names(current, {}, false);
    std::vector<std::string> members;
    for (std::string& member : merged_names({}, given, true)) {
      const bool known = std::binary_search(listed.begin(), listed.end(), member) || user_named(member);
      auto* user = known ? nullptr : dynamic_cast<Account*>(run().find("User", member));
      if (user == nullptr || (!user->awaits_deferred() && user->get("ensure") != "present")) {
        members.push_back(std::move(member));
      } else if (!noop() && !deleting()) {
        user->join_when_created(name());
      }
    }
    return Value::strings(members);
  }

  /// One at a time, so that those who stay are never out of the group, and an unknown user hinders no other change.
  void change_members(const std::vector<std::string>& wanted) {
    const std::vector<std::string> listed =
        merged_names(Value::strings(group_named(name(), true).value_or(GroupEntry()).members), {}, false);
    for (const std::string& member : listed) {
      if (exclusive_members_ && !std::binary_search(wanted.begin(), wanted.end(), member)) {
        run_on_account({"gpasswd", "-d", member});
      }
    }
    std::vector<std::string> unknown;
    for (const std::string& member : wanted) {
      if (std::binary_search(listed.begin(), listed.end(), member)) continue;
      if (user_named(member)) {
        run_on_account({"gpasswd", "-a", member});
      } else {
        unknown.push_back(member);
      }
    }
    if (!unknown.empty()) throw Error("user-unknown", "Could not find user {}", join(unknown, ", "));
  }

  Value members_;
  bool exclusive_members_ = false;
};

class GroupType final : public TypeWithProviders {
 public:
  GroupType(Run& run, const TypeSchema& schema) : TypeWithProviders(run, schema) {
    add_provider(
        std::make_unique<CommandProvider>("groupadd", std::vector<std::string>{"groupadd", "groupdel", "groupmod"}));
    add_foreign_providers("aix directoryservice ldap pw windows_adsi");
  }

  std::unique_ptr<Resource> make(CatalogResource declaration) override {
    return std::make_unique<Group>(*this, std::move(declaration));
  }

  std::vector<Resource*> instances() override {
    std::vector<Resource*> groups;
    StringSet seen;
    for (const GroupEntry& entry : all_groups()) {
      if (seen.insert(entry.name).second)
        groups.push_back(&run().create({.type = Symbol("Group"), .title = entry.name}));
    }
    return groups;
  }
};

}  // namespace

std::unique_ptr<ResourceType> make_group_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<GroupType>(run, schema);
}

}  // namespace bunraku::engine
