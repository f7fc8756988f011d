#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/provider_set.h"

namespace bunraku::engine {

/// What users and groups share: `ensure`, and talking to a module's provider in place of the system's tools.
class Account : public ResourceWithProvider {
 public:
  using ResourceWithProvider::ResourceWithProvider;

  void configure() override;
  Value get(std::string_view name) override;
  CurrentState read() override;
  void flush() override;

  /// These go to whichever provider the account has.
  void set_presence(bool present);
  void change(Symbol property, const Value& value);
  /// For a user who does not exist yet, and is among the `members` of a group that has its turn first.
  void join_when_created(std::string group) { groups_to_join_.push_back(std::move(group)); }

 protected:
  /// Whether `ensure` is present when it is not given.
  virtual bool present_by_default() = 0;
  /// Whether the provider can manage a property or heed a parameter. Those that it cannot are ignored, as in Puppet.
  virtual bool supports(std::string_view attribute) = 0;
  /// A property of an account that exists.
  virtual std::unique_ptr<Property> make_property(Symbol name, Value current) = 0;

  // With the system's tools. `look_up` gives the properties by name, or nothing if there is no such account.
  virtual std::optional<Hash> look_up() = 0;
  virtual void create() = 0;
  virtual void destroy() = 0;
  virtual void modify(Symbol property, const Value& value) = 0;

  /// Whether `forcelocal` is in effect.
  bool local() { return force_local_ && supports("forcelocal"); }
  /// Only libuser's tools can make a local account with a name that a directory service has. Otherwise the usual
  /// tools serve for `forcelocal` too, since they change nothing but the local files.
  bool uses_libuser() { return local() && has_libuser(); }
  /// Throws Error if `known_elsewhere` keeps a local account from being created.
  void check_local_creation(bool known_elsewhere);
  /// Runs a tool, with the account's name as its last argument.
  void run_on_account(std::vector<std::string> arguments);
  /// Whether the provider has a feature, where the system's tools have it if `natively`.
  bool has_feature(std::string_view feature, bool natively);
  static bool has_libuser();

  bool allow_duplicate_ = false;
  bool system_ = false;

 private:
  bool force_local_ = false;
  std::vector<std::string> groups_to_join_;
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

}  // namespace bunraku::engine
