#pragma once

#include <string>
#include <string_view>

#include "preview/secrecy.h"
#include "store/store.h"

// What the console hides. A preview compiles, and so knows which strings were Sensitive before the code unwrapped them
// or after it wrapped them. The store does not, so the console hides more: all `content`, and what has a secret's name.
namespace bunraku::console {

constexpr std::string_view kHidden = "(hidden)";

/// Whether a parameter, a key or a property has a name such as `db_password`.
bool is_secret_name(std::string_view name);
/// A regular expression of PQL's that matches at least those names.
std::string secret_name_pattern();
/// Whether the parameter only says what kind of thing a resource is, such as `ensure` or `owner`.
bool is_plain_parameter(std::string_view name);

/// A node's resources, exported ones too, as rows of PQL's in the order of type and title. Nothing in them is hidden.
Array stored_resources(Store& store, std::string_view node);

/// The hidden values of one node, which are also taken out of whatever else has them.
class Secrets {
 public:
  Secrets() = default;
  /// From `stored_resources`.
  explicit Secrets(const Array& resources);
  Secrets(Store& store, std::string_view node) : Secrets(stored_resources(store, node)) {}

  /// `parameters` is a Hash.
  void add_resource(std::string_view type, const Value& parameters);

  std::string text(std::string_view words) const { return secrecy_.conceal(words); }
  /// Any plain data. Events and lines of logs in it lose their values and messages if their property is a secret.
  Value data(const Value& value) const;
  /// The value of a parameter, or of a part of it; `content` is treated like any other.
  Value parameter(std::string_view name, const Value& value) const;
  /// The same for one from the store, of a resource with these `tags`.
  Value stored_parameter(std::string_view name, const Value& value, const Value& tags = {}) const;
  /// "Type[title]", for a row of `stored_resources`.
  std::string reference(const Value& resource) const;

 private:
  void add_named_secrets(const Value& value);

  preview::Secrecy secrecy_;
};

}  // namespace bunraku::console
