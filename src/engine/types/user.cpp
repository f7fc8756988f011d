
#include <algorithm>

#include "engine/run.h"
#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "engine/types/authorized_keys.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

class PrimaryGroupProperty final : public AccountProperty {
 public:
  using AccountProperty::AccountProperty;

  bool in_sync() override {
    return std::any_of(offered_.begin(), offered_.end(), [&](const Value& group) {
      const std::optional<gid_t> gid = resolve_gid(group);
      return gid && current_ == Value::integer(*gid);
    });
  }

  void sync() override {
    for (const Value& group : offered_) {
      if (const std::optional<GroupEntry> entry = find_group(group)) {
        account_.change(name_, Value::integer(entry->gid));
        return;
      }
    }
    throw Error("group-unknown", "Could not find group(s) {}", join(strings_of(Value::array(offered_)), ","));
  }
};

class GroupsProperty final : public AccountProperty {
 public:
  GroupsProperty(Account& user, const Value& current, bool exclusive)
      : AccountProperty(user, Symbol("groups"), current) {
    if (current.is_string() && current != "absent") current_ = Value::strings(merged_names(current, {}, false));
    wanted_ = merged_names(current_, Value::array(offered_), exclusive);
    if (!user.declared(name_).is_undef()) desired_ = Value::string(join(wanted_, ","));
  }

  bool in_sync() override { return merged_names(current_, {}, false) == wanted_; }
  std::string current_text() override {
    return current_.is_array() ? join(strings_of(current_), ",") : text_of(current_);
  }
  std::string change_text() override {
    return fmt::format("groups changed {} to {}", current_text(), event_text(Value::strings(wanted_)));
  }

 private:
  std::vector<std::string> wanted_;
};

class User final : public Account {
 public:
  using Account::Account;

  void configure() override {
    Account::configure();
    mark_sensitive("password");
    flag(*this, "managehome");
    exclusive_groups_ = choice(*this, "membership") == "inclusive";
    check_each("password", R"(\A[^:\n]*\z)", "a hash with no colon or line break in it");
    check_each("expiry", R"(\A(absent|\d{4}-\d\d-\d\d)\z)", "a date as YYYY-MM-DD, or 'absent'");
    check_each("groups", R"(\A(?!\d+\z)[^,]+\z)", "a group's name or an array of names, without commas");
    for (const char* age : {"password_min_age", "password_max_age", "password_warn_days"}) {
      check_each(age, R"(\A-?\d+\z)", "a number of days");
    }
    check_key_purging(*this);
  }

  /// Without `ensure`, any other property implies that the user is present.
  Value get(std::string_view name) override {
    Value value = Account::get(name);
    if (name != "ensure" || !value.is_undef()) return value;
    const auto is_set = [&](Symbol property) { return declared(property).truthy(); };
    return std::ranges::any_of(type().schema().properties, is_set) ? Value::string("present") : Value();
  }

  std::vector<Relationship> automatic_relationships() override {
    if (declared("groups").is_undef()) return Account::automatic_relationships();
    // Groups that the user is in already, and keeps, count as well.
    const std::optional<UserEntry> entry = user_named(name(), local());
    const Value current = entry ? Value::strings(supplementary_groups(*entry, local())) : Value();
    CatalogResource user = declaration();
    user.set(Symbol("groups"), Value::strings(merged_names(current, declared("groups"), exclusive_groups_)));
    return run().autorequirer().requirements_of(id(), user, type().schema());
  }

  bool generates_removals() const override { return true; }
  std::vector<Resource*> generate() override { return unmanaged_keys(*this); }

 protected:
  std::unique_ptr<Property> make_property(Symbol name, Value current) override {
    if (name == "gid") return std::make_unique<PrimaryGroupProperty>(*this, name, std::move(current));
    if (name == "groups") return std::make_unique<GroupsProperty>(*this, current, exclusive_groups_);
    return std::make_unique<AccountProperty>(*this, name, std::move(current));
  }

 private:
  void check_each(std::string_view attribute, std::string_view pattern, std::string_view expected) const {
    for (const std::string& value : strings_of(declared(attribute))) {
      if (!Regex::get(pattern).matches(value)) reject_value(*this, attribute, expected);
    }
  }

  bool exclusive_groups_ = false;
};

}  // namespace

constexpr TypeFactory kUserType = make_type<User, AccountType>;

}  // namespace bunraku::engine
