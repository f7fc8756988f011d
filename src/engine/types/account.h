#pragma once

#include <string>
#include <vector>

#include "engine/attributes.h"
#include "engine/types/native_types.h"

namespace bunraku::engine {

class Account;

/// A native provider of users or of groups. Failures throw Error.
class AccountProvider : public NativeProvider {
 public:
  using NativeProvider::NativeProvider;

  /// The names of all accounts.
  virtual std::vector<std::string> list() = 0;
  /// The properties by name, or nothing if there is no such account.
  virtual std::optional<Hash> look_up(Account& account) = 0;
  /// Whether `resource` and `audit` show a property that the manifest does not set.
  virtual bool audits(std::string_view /*property*/) { return true; }
  virtual void create(Account& account) = 0;
  virtual void destroy(Account& account) = 0;
  virtual void modify(Account& account, std::string_view property, const Value& value) = 0;
};

/// What users and groups share: `ensure`, and talking to a native provider or a module's.
class Account : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override;
  Value get(std::string_view name) override;
  CurrentState read() override;
  bool has_feature(std::string_view feature) override;

  virtual void set_presence(bool present);
  void change(std::string_view property, const Value& value);
  /// For a user who does not exist yet, and is among the `members` of a group that has its turn first.
  void join_when_created(std::string group) { groups_to_join_.push_back(std::move(group)); }
  /// Whether `forcelocal` is in effect.
  bool local() { return force_local_ && supports("forcelocal"); }

 protected:
  /// A property of an account that exists.
  virtual std::unique_ptr<Property> make_property(Symbol name, Value current) = 0;

 private:
  /// Null for a module's provider. While none is suitable it is the type's first, which can still read.
  AccountProvider* native();

  bool force_local_ = false;
  std::vector<std::string> groups_to_join_;
};

class AccountType : public TypeWithProviders {
 public:
  using TypeWithProviders::TypeWithProviders;
  std::vector<Resource*> instances() override {
    return create_each(static_cast<AccountProvider&>(first_provider()).list());
  }
};

/// A property that is in sync if it equals any of the values that the manifest offers.
class AccountProperty : public Property {
 public:
  AccountProperty(Account& account, Symbol name, Value current);

  bool in_sync() override;
  void sync() override { account_.change(name_, desired()); }

 protected:
  Account& account_;
  Array offered_;
};

/// The names that a list should hold, sorted: those wanted, and unless `exclusive` also those that it has.
std::vector<std::string> merged_names(const Value& current, const Value& wanted, bool exclusive);

// For the providers that run the shadow suite's tools, or libuser's.

bool has_libuser();
/// Only libuser's tools can make a local account with a name that a directory service has. Otherwise the usual tools
/// serve for `forcelocal` too, since they change nothing but the local files.
inline bool uses_libuser(Account& account) { return account.local() && has_libuser(); }
/// Throws Error if `known_elsewhere` keeps a local account from being created.
void check_local_creation(Account& account, bool known_elsewhere);
/// Runs a tool, with the account's name as its last argument.
void run_on_account(Account& account, std::vector<std::string> arguments);

}  // namespace bunraku::engine
