// The provider useradd.

#include <unistd.h>

#include "engine/tools.h"
#include "engine/types/account.h"
#include "engine/types/account_database.h"
#include "support/clock.h"
#include "support/ranges.h"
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

class Useradd final : public AccountProvider {
 public:
  using AccountProvider::AccountProvider;

  std::vector<std::string> list() override { return strings_of(all_users(), &UserEntry::name); }

  std::optional<Hash> look_up(Account& user) override {
    constexpr time_t kSecondsInDay = 86400;
    const std::optional<UserEntry> entry = user_named(user.name(), user.local());
    if (!entry) return std::nullopt;
    Hash state{{"uid", Value::integer(entry->uid)},
               {"gid", Value::integer(entry->gid)},
               {"comment", Value::string(entry->comment)},
               {"home", Value::string(entry->home)},
               {"shell", Value::string(entry->shell)}};
    if (!user.declared("groups").is_undef() || !user.audited().empty()) {
      state.set("groups", Value::strings(supplementary_groups(*entry, user.local())));
    }
    const std::optional<ShadowEntry> shadow = shadow_of(user.name());
    if (!shadow) return state;
    state.set("password", Value::string(shadow->password));
    state.set("password_min_age", Value::integer(shadow->min_age));
    state.set("password_max_age", Value::integer(shadow->max_age));
    state.set("password_warn_days", Value::integer(shadow->warn_days));
    if (shadow->expiry >= 0) state.set("expiry", Value::string(format_utc(shadow->expiry * kSecondsInDay, "%F")));
    return state;
  }

  void create(Account& user) override {
    check_local_creation(user, user.local() && user_named(user.name()));
    std::vector<std::string> command{uses_libuser(user) ? "luseradd" : "useradd"};
    if (wanted(user, "gid").is_undef() && group_named(user.name())) command.insert(command.end(), {"-g", user.name()});
    std::vector<std::string_view> afterwards;
    for (const UserOption& option : kUserOptions) {
      const Value value = wanted(user, option.property);
      if (value.is_undef() || value == "") continue;
      if (option.is_age || (uses_libuser(user) && !libuser_handles(option.property))) {
        afterwards.emplace_back(option.property);
      } else {
        add_option(user, command, option, value);
      }
    }
    const bool makes_home = flag(user, "managehome");
    if (!makes_home || !uses_libuser(user)) command.emplace_back(makes_home ? "-m" : "-M");
    if (flag(user, "system")) command.emplace_back("-r");
    run_on_account(user, command);
    if (!wanted(user, "password").is_undef()) afterwards.emplace_back("password");
    for (const std::string_view property : afterwards) modify(user, property, wanted(user, property));
  }

  void destroy(Account& user) override {
    std::vector<std::string> command{uses_libuser(user) ? "luserdel" : "userdel"};
    if (flag(user, "managehome")) command.emplace_back("-r");
    run_on_account(user, command);
  }

  void modify(Account& user, std::string_view property, const Value& value) override {
    if (property == "password") {
      ProcessOptions options = tool_options();
      options.input = fmt::format("{}:{}\n", user.name(), ruby_to_s(value));
      run_tool({"chpasswd", "-e"}, options);
    }
    for (const UserOption& option : kUserOptions) {
      if (property != option.property) continue;
      const std::string prefix = uses_libuser(user) && libuser_handles(property) ? "l" : "";
      std::vector<std::string> command{prefix + (option.is_age ? "chage" : "usermod")};
      add_option(user, command, option, value);
      run_on_account(user, command);
    }
  }

 private:
  static bool libuser_handles(std::string_view property) { return property != "groups" && property != "expiry"; }

  /// What a new user gets; undef to leave it to the system.
  static Value wanted(const Account& user, std::string_view property) {
    const Array values = items_of(user.declared(property));
    if (values.empty() || !values.front().truthy()) return {};
    return property == "groups" ? Value::string(join(merged_names({}, user.declared(property), true), ","))
                                : values.front();
  }

  static void add_option(Account& user, std::vector<std::string>& command, const UserOption& option,
                         const Value& value) {
    const std::string text = option.property == "expiry" && value == "absent" ? "" : ruby_to_s(value);
    if (option.property == "shell" && access(text.c_str(), X_OK) != 0) {
      throw Error("shell-missing", "Shell {} must exist and be executable", text);
    }
    command.insert(command.end(), {option.flag, text});
    if (option.property != "uid") return;
    const bool may_share = flag(user, "allowdupe");
    if (may_share && !uses_libuser(user)) command.emplace_back("-o");
    // libuser's tools take a number twice without being asked to.
    for (const UserEntry& other : !may_share && uses_libuser(user) ? all_users(true) : std::vector<UserEntry>()) {
      if (other.uid == integer_in(value))
        throw Error("uid-taken", "UID {} is taken; set allowdupe to share it", other.uid);
    }
  }
};

}  // namespace

constexpr ProviderFactory kUseraddProvider = make_provider<Useradd>;

}  // namespace bunraku::engine
