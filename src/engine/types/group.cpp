#include <algorithm>

#include "engine/run.h"
#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

class MembersProperty final : public AccountProperty {
 public:
  MembersProperty(Account& group, Value current, Value wanted, bool exclusive)
      : AccountProperty(group, Symbol("members"), std::move(current)), exclusive_(exclusive) {
    desired_ = std::move(wanted);
  }

  bool in_sync() override { return merged_names(current_, {}, false) == merged_names(current_, desired_, exclusive_); }
  std::string text_of(const Value& value) override { return join(strings_of(value), ","); }
  std::string desired_text() override { return join(merged_names(current_, desired_, exclusive_), ","); }

 private:
  bool exclusive_;
};

class Group final : public Account {
 public:
  using Account::Account;

  void configure() override {
    Account::configure();
    exclusive_members_ = flag(*this, "auth_membership");
    for (const Value& gid : items_of(declared("gid"))) {
      if (!integer_in(gid)) reject_value(*this, "gid", "a number");
    }
  }

  void set_presence(bool present) override {
    Account::set_presence(present);
    // A module's provider adds the members itself.
    if (present && module_provider() == nullptr && !members_.is_undef()) change("members", members_);
  }

 protected:
  std::unique_ptr<Property> make_property(Symbol name, Value current) override {
    if (name != "members") return std::make_unique<AccountProperty>(*this, name, std::move(current));
    members_ = members_for_now(current);
    return std::make_unique<MembersProperty>(*this, std::move(current), members_, exclusive_members_);
  }

 private:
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

  Value members_;
  bool exclusive_members_ = false;
};

}  // namespace

constexpr TypeFactory kGroupType = make_type<Group, AccountType>;

}  // namespace bunraku::engine
