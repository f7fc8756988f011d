#include <unistd.h>

#include <algorithm>

#include "engine/attributes.h"
#include "engine/run.h"
#include "engine/tools.h"
#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "engine/types/authorized_keys.h"
#include "engine/types/native_types.h"
#include "support/clock.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

struct UserOption {
  std::string_view property;
  const char* flag;
  bool is_age = false;  ///< An option of chage, and not of useradd and usermod.
};

constexpr UserOption kUserOptions[] = {
    {"comment", "-c"},
    {"expiry", "-e"},
    {"gid", "-g"},
    {"groups", "-G"},
    {"home", "-d"},
    {"shell", "-s"},
    {"uid", "-u"},
    {"password_min_age", "-m", true},
    {"password_max_age", "-M", true},
    {"password_warn_days", "-W", true},
};

struct UserFeature {
  std::string_view attributes;
  std::string_view feature;
  bool native;
};

constexpr UserFeature kUserFeatures[] = {
    {" shell ", "manages_shell", true},
    {" password ", "manages_passwords", true},
    {" password_min_age password_max_age password_warn_days ", "manages_password_age", true},
    {" expiry ", "manages_expiry", true},
    {" roles ", "manages_roles", false},
    {" auths profiles keys project ", "manages_solaris_rbac", false},
    {" attributes ", "manages_aix_lam", false},
    {" salt iterations ", "manages_password_salt", false},
    {" loginclass ", "manages_loginclass", false},
};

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
    throw Error("group-unknown", "Could not find group(s) {}", join(texts_of(Value::array(offered_)), ","));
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
    return current_.is_array() ? join(texts_of(current_), ",") : text_of(current_);
  }
  std::string change_text() override {
    return fmt::format("groups changed {} to {}", current_text(), event_text(Value::strings(wanted_)));
  }

 private:
  std::vector<std::string> wanted_;
};

class UserType final : public TypeWithProviders {
 public:
  UserType(Run& run, const TypeSchema& schema) : TypeWithProviders(run, schema) {
    add_provider(std::make_unique<CommandProvider>(
        "useradd", std::vector<std::string>{"useradd", "userdel", "usermod", "chage", "chpasswd"}));
    add_foreign_providers("aix directoryservice hpuxuseradd ldap openbsd pw user_role_add windows_adsi");
  }

  std::unique_ptr<Resource> make(CatalogResource declaration) override;

  std::vector<Resource*> instances() override {
    std::vector<Resource*> users;
    StringSet seen;
    for (const UserEntry& entry : all_users()) {
      if (seen.insert(entry.name).second) users.push_back(&run().create({.type = Symbol("User"), .title = entry.name}));
    }
    return users;
  }
};

class User final : public Account {
 public:
  using Account::Account;

  void configure() override {
    Account::configure();
    mark_sensitive("password");
    manage_home_ = flag(*this, "managehome", false);
    exclusive_groups_ = choice(*this, "membership", {"inclusive", "minimum"}) == "inclusive";
    check_each("password", R"(\A[^:\n]*\z)", "a hash with no colon or line break in it");
    check_each("expiry", R"(\A(absent|\d{4}-\d\d-\d\d)\z)", "a date as YYYY-MM-DD, or 'absent'");
    check_each("groups", R"(\A(?!\d+\z)[^,]+\z)", "a group's name or an array of names, without commas");
    for (const UserOption& option : kUserOptions) {
      if (option.is_age) check_each(option.property, R"(\A-?\d+\z)", "a number of days");
    }
    check_key_purging(*this);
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
  bool present_by_default() override {
    const std::vector<Symbol>& properties = type().schema().properties;
    return std::any_of(properties.begin(), properties.end(), [&](Symbol name) { return declared(name).truthy(); });
  }

  bool supports(std::string_view attribute) override {
    if (attribute == "forcelocal") return has_feature("manages_local_users_and_groups", true);
    for (const UserFeature& row : kUserFeatures) {
      if (contains(row.attributes, fmt::format(" {} ", attribute))) return has_feature(row.feature, row.native);
    }
    return true;
  }

  std::unique_ptr<Property> make_property(Symbol name, Value current) override {
    if (name == "gid") return std::make_unique<PrimaryGroupProperty>(*this, name, std::move(current));
    if (name == "groups") return std::make_unique<GroupsProperty>(*this, current, exclusive_groups_);
    return std::make_unique<AccountProperty>(*this, name, std::move(current));
  }

  std::optional<Hash> look_up() override {
    constexpr time_t kSecondsInDay = 86400;
    const std::optional<UserEntry> entry = user_named(name(), local());
    if (!entry) return std::nullopt;
    Hash state;
    state.set("uid", Value::integer(entry->uid)).set("gid", Value::integer(entry->gid));
    state.set("comment", Value::string(entry->comment)).set("home", Value::string(entry->home));
    state.set("shell", Value::string(entry->shell));
    if (!declared("groups").is_undef() || !audited().empty()) {
      state.set("groups", Value::strings(supplementary_groups(*entry, local())));
    }
    const std::optional<ShadowEntry> shadow = shadow_of(name());
    if (!shadow) return state;
    state.set("password", Value::string(shadow->password));
    state.set("password_min_age", Value::integer(shadow->min_age));
    state.set("password_max_age", Value::integer(shadow->max_age));
    state.set("password_warn_days", Value::integer(shadow->warn_days));
    if (shadow->expiry >= 0) state.set("expiry", Value::string(format_utc(shadow->expiry * kSecondsInDay, "%F")));
    return state;
  }

  void create() override {
    check_local_creation(local() && user_named(name()));
    std::vector<std::string> command{uses_libuser() ? "luseradd" : "useradd"};
    if (wanted("gid").is_undef() && group_named(name())) command.insert(command.end(), {"-g", name()});
    std::vector<Symbol> afterwards;
    for (const UserOption& option : kUserOptions) {
      const Value value = wanted(option.property);
      if (value.is_undef() || value == "") continue;
      if (option.is_age || (uses_libuser() && !libuser_handles(option.property))) {
        afterwards.emplace_back(option.property);
      } else {
        add_option(command, option, value);
      }
    }
    if (!manage_home_ || !uses_libuser()) command.emplace_back(manage_home_ ? "-m" : "-M");
    if (system_) command.emplace_back("-r");
    run_on_account(command);
    if (!wanted("password").is_undef()) afterwards.emplace_back("password");
    for (const Symbol property : afterwards) modify(property, wanted(property));
  }

  void destroy() override {
    std::vector<std::string> command{uses_libuser() ? "luserdel" : "userdel"};
    if (manage_home_) command.emplace_back("-r");
    run_on_account(command);
  }

  void modify(Symbol property, const Value& value) override {
    if (property == "password") {
      ProcessOptions options = tool_options();
      options.input = fmt::format("{}:{}\n", name(), ruby_to_s(value));
      run_tool({"chpasswd", "-e"}, options);
    }
    for (const UserOption& option : kUserOptions) {
      if (property != option.property) continue;
      const std::string prefix = uses_libuser() && libuser_handles(property) ? "l" : "";
      std::vector<std::string> command{prefix + (option.is_age ? "chage" : "usermod")};
      add_option(command, option, value);
      run_on_account(command);
    }
  }

 private:
  static bool libuser_handles(std::string_view property) { return property != "groups" && property != "expiry"; }

  void check_each(std::string_view attribute, std::string_view pattern, std::string_view expected) const {
    for (const std::string& value : texts_of(declared(attribute))) {
      if (!Regex::get(pattern).matches(value)) reject_value(*this, attribute, expected);
    }
  }

  /// What a new user gets; undef to leave it to the system.
  Value wanted(std::string_view property) const {
    const Array values = items_of(declared(property));
    if (values.empty() || !values.front().truthy()) return {};
    return property == "groups" ? Value::string(join(merged_names({}, declared(property), true), ",")) : values.front();
  }

  void add_option(std::vector<std::string>& command, const UserOption& option, const Value& value) {
    const std::string text = option.property == "expiry" && value == "absent" ? "" : ruby_to_s(value);
    if (option.property == "shell" && access(text.c_str(), X_OK) != 0) {
      throw Error("shell-missing", "Shell {} must exist and be executable", text);
    }
    command.insert(command.end(), {option.flag, text});
    if (option.property != "uid") return;
    if (allow_duplicate_ && !uses_libuser()) command.emplace_back("-o");
    // libuser's tools take a number twice without being asked to.
    for (const UserEntry& other : !allow_duplicate_ && uses_libuser() ? all_users(true) : std::vector<UserEntry>()) {
      if (other.uid == integer_in(value))
        throw Error("uid-taken", "UID {} is taken; set allowdupe to share it", other.uid);
    }
  }

  bool manage_home_ = false;
  bool exclusive_groups_ = false;
};

std::unique_ptr<Resource> UserType::make(CatalogResource declaration) {
  return std::make_unique<User>(*this, std::move(declaration));
}

}  // namespace

std::unique_ptr<ResourceType> make_user_type(Run& run, const TypeSchema& schema) {
  return std::make_unique<UserType>(run, schema);
}

}  // namespace bunraku::engine
