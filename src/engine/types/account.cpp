#include "engine/types/account.h"

#include <algorithm>
#include <set>

#include "engine/files/staged_file.h"
#include "engine/tools.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::engine {
namespace {

/// Keeps libuser to the local files, whatever /etc/libuser.conf says.
constexpr std::string_view kLibuserSettings =
    "[import]\nlogin_defs = /etc/login.defs\ndefault_useradd = /etc/default/useradd\n"
    "[defaults]\nmodules = files shadow\ncreate_modules = files shadow\n"
    "[userdefaults]\nLU_USERNAME = %n\nLU_GIDNUMBER = %u\n[groupdefaults]\nLU_GROUPNAME = %n\n";

bool is_numeric_property(std::string_view name) {
  return name == "uid" || name == "gid" || name.starts_with("password_") || name == "iterations";
}

Value as_number_if_digits(const Value& value) {
  const std::optional<int64_t> number = integer_in(value);
  return number ? Value::integer(*number) : value;
}

class PresenceProperty final : public Property {
 public:
  PresenceProperty(Account& account, bool present)
      : Property(account, Symbol("ensure"), present ? Value::string("present") : absent(), account.get("ensure")),
        account_(account) {}

  void sync() override { account_.set_presence(desired_ == "present"); }

 private:
  Account& account_;
};

}  // namespace

void Account::configure() {
  ResourceWithProvider::configure();
  choice(*this, "ensure");
  if (optional_string(*this, "name").value_or(title()).find_first_of(std::string_view("\0\n", 2)) !=
      std::string::npos) {
    reject(*this, "name", "it holds a line break or a NUL byte");
  }
  for (const char* attribute : {"allowdupe", "system"}) flag(*this, attribute);
  force_local_ = flag(*this, "forcelocal");
}

Value Account::get(std::string_view name) {
  if (name == "ensure") {
    const std::string_view wanted = choice(*this, name);
    return Value::string_or_undef(wanted);
  }
  Value value = ResourceWithProvider::get(name);
  if (!is_numeric_property(name)) return value;
  return as_number_if_digits(value.is_array() && !value.as_array().empty() ? value.as_array().front() : value);
}

AccountProvider* Account::native() {
  if (module_provider() != nullptr) return nullptr;
  auto* own = dynamic_cast<AccountProvider*>(provider());
  return own != nullptr ? own : &static_cast<AccountProvider&>(provided_type().first_provider());
}

bool Account::has_feature(std::string_view feature) {
  return (native() != nullptr ? native() : provider())->has_feature(feature);
}

CurrentState Account::read() {
  AccountProvider* tools = native();
  const std::optional<Hash> found = tools != nullptr ? tools->look_up(*this) : std::nullopt;
  CurrentState state{.present = tools != nullptr ? found.has_value() : ask_module("exists?").truthy()};
  state.properties.push_back(std::make_unique<PresenceProperty>(*this, state.present));
  for (const Symbol name : type().schema().properties) {
    const bool is_audited = contains(audited(), name) && (tools == nullptr || tools->audits(name));
    if (name == "ensure" || (declared(name).is_undef() && !is_audited) || !supports(name)) continue;
    Value current = found ? found->get(name.view()) : Value();
    if (state.present && tools == nullptr) current = ask_module(name);
    state.properties.push_back(make_property(name, current.is_undef() ? absent() : current));
  }
  return state;
}

void Account::set_presence(bool present) {
  if (native() == nullptr) {
    ask_module(present ? "create" : "delete");
  } else if (present) {
    native()->create(*this);
  } else {
    native()->destroy(*this);
  }
  if (!present) return;
  for (const std::string& group : groups_to_join_) run_tool({"gpasswd", "-a", name(), "--", group});
}

void Account::change(std::string_view property, const Value& value) {
  if (native() != nullptr) {
    native()->modify(*this, property, value);
  } else {
    ask_module(fmt::format("{}=", property), {value});
  }
}

AccountProperty::AccountProperty(Account& account, Symbol name, Value current)
    : Property(account, name, std::move(current)), account_(account), offered_(items_of(account.declared(name))) {
  if (is_numeric_property(name))
    std::transform(offered_.begin(), offered_.end(), offered_.begin(), as_number_if_digits);
  if (!offered_.empty() && offered_.front().truthy()) desired_ = offered_.front();
}

bool AccountProperty::in_sync() {
  const std::string is = ruby_to_s(current_);
  return std::any_of(offered_.begin(), offered_.end(), [&](const Value& value) { return ruby_to_s(value) == is; });
}

std::vector<std::string> merged_names(const Value& current, const Value& wanted, bool exclusive) {
  std::set<std::string> names;
  for (const Value& list : {wanted, exclusive || current == "absent" ? Value() : current}) {
    for (const std::string& item : strings_of(list)) {
      for (const std::string_view name : split(item, ",")) names.emplace(name);
    }
  }
  return {names.begin(), names.end()};
}

bool has_libuser() { return which("lgroupadd") && which("luseradd"); }

void check_local_creation(Account& account, bool known_elsewhere) {
  if (!known_elsewhere || uses_libuser(account)) return;
  throw Error(
      "libuser-missing",
      "'{}' comes from a directory service; for a local {} of the same name, 'forcelocal' needs libuser's tools",
      account.name(), account.type().schema().name.view());
}

void run_on_account(Account& account, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--", account.name()});
  ProcessOptions options = tool_options();
  std::optional<StagedFile> libuser_settings;
  if (arguments.front().starts_with('l')) {
    libuser_settings.emplace(PathHandle::require("/etc/libuser.conf", {}));
    libuser_settings->write(kLibuserSettings);
    libuser_settings->seal({.mode = S_IRUSR, .durable = false});
    options.environment.emplace_back("LIBUSER_CONF", libuser_settings->handle().path());
  }
  run_tool(arguments, options);
}

}  // namespace bunraku::engine
