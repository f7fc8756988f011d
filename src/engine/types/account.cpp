#include "engine/types/account.h"

#include <algorithm>
#include <set>

#include "engine/attributes.h"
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
  choice(*this, "ensure", {"present", "absent"});
  if (text(*this, "name").value_or(title()).find_first_of(std::string_view("\0\n", 2)) != std::string::npos) {
    reject(*this, "name", "it holds a line break or a NUL byte");
  }
  allow_duplicate_ = flag(*this, "allowdupe", false);
  system_ = flag(*this, "system", false);
  force_local_ = flag(*this, "forcelocal", false);
}

Value Account::get(std::string_view name) {
  if (name == "ensure") {
    const std::string_view wanted = choice(*this, name, {"present", "absent"}, present_by_default() ? "present" : "");
    return wanted.empty() ? Value() : Value::string(wanted);
  }
  Value value = ResourceWithProvider::get(name);
  if (!is_numeric_property(name)) return value;
  return as_number_if_digits(value.is_array() && !value.as_array().empty() ? value.as_array().front() : value);
}

bool Account::has_libuser() { return which("lgroupadd") && which("luseradd"); }

bool Account::has_feature(std::string_view feature, bool natively) {
  ModuleProvider* custom = module_provider();
  return custom != nullptr ? custom->has_feature(feature) : natively;
}

void Account::check_local_creation(bool known_elsewhere) {
  if (!known_elsewhere || uses_libuser()) return;
  throw Error(
      "libuser-missing",
      "'{}' comes from a directory service; for a local {} of the same name, 'forcelocal' needs libuser's tools",
      name(), type().schema().name.view());
}

CurrentState Account::read() {
  ModuleProvider* custom = module_provider();
  const std::optional<Hash> found = custom == nullptr ? look_up() : std::nullopt;
  CurrentState reading{.present = custom != nullptr ? custom->call(*this, "exists?", {}).truthy() : found.has_value()};
  reading.properties.push_back(std::make_unique<PresenceProperty>(*this, reading.present));
  for (const Symbol name : type().schema().properties) {
    const bool wanted =
        !declared(name).is_undef() || std::find(audited().begin(), audited().end(), name) != audited().end();
    if (name == "ensure" || !wanted || !supports(name)) continue;
    Value current = found ? found->get(name.view()) : Value();
    if (reading.present && custom != nullptr) current = custom->call(*this, name, {});
    reading.properties.push_back(make_property(name, current.is_undef() ? absent() : current));
  }
  return reading;
}

void Account::flush() {
  ModuleProvider* custom = module_provider();
  if (custom != nullptr && custom->responds_to(*this, "flush")) custom->call(*this, "flush", {});
}

void Account::set_presence(bool present) {
  if (ModuleProvider* custom = module_provider()) {
    custom->call(*this, present ? "create" : "delete", {});
  } else if (present) {
    create();
  } else {
    destroy();
  }
  if (!present) return;
  for (const std::string& group : groups_to_join_) run_tool({"gpasswd", "-a", name(), "--", group}, tool_options());
}

void Account::change(Symbol property, const Value& value) {
  if (ModuleProvider* custom = module_provider()) {
    custom->call(*this, property.str() + "=", {value});
  } else {
    modify(property, value);
  }
}

void Account::run_on_account(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--", name()});
  ProcessOptions options = tool_options();
  std::optional<StagedFile> libuser_settings;
  if (arguments.front().starts_with('l')) {
    libuser_settings.emplace(PathHandle::require("/etc/libuser.conf", {}));
    libuser_settings->write(kLibuserSettings);
    libuser_settings->seal({.mode = S_IRUSR, .durable = false});
    options.environment.emplace_back("LIBUSER_CONF", libuser_settings->place().path());
  }
  run_tool(arguments, options);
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
    for (const std::string& item : texts_of(list)) {
      for (const std::string_view name : split(item, ",")) names.emplace(name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace bunraku::engine
