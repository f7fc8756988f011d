#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/puppet_exception.h"
#include "value/types/shape.h"

/// Type mismatches as Puppet words them. It compares the expected type with the detailed type of the value.
namespace bunraku::types {

/// One line of such a message.
struct Complaint {
  enum class About : uint8_t { Type, Pattern, Size, Arguments, Other };

  About about;
  std::vector<std::string> path = {};  ///< Such as "parameter 'a'", "variant 1", "index 0".
  TypeRef expected = {};               ///< For Type and Pattern, as is `actual`.
  TypeRef actual = {};
  Size allowed = {};  ///< For Size and Arguments, as is `found`.
  Size found = {};
  std::string text = {};  ///< For Other.

  /// "index 0 expects a String value, got Integer"
  std::string to_string() const;
};
using Complaints = std::vector<Complaint>;

inline Size covering(Size a, Size b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

/// Each starts with `path`. There are none if `expected` is assignable from `actual`.
Complaints complaints_about(const Type& expected, const Type& actual, const std::vector<std::string>& path = {});

/// The one complaint that stands for those against all the choices, such as a function's overloads, if they are alike.
std::optional<Complaint> common_complaint(const std::vector<Complaints>& choices);

/// The TypeAssertionError for `value`, each line of which starts with `lead`.
PuppetException failed_assertion(std::string_view lead, const Type& expected, const Value& value);
/// The same, with the lead "SUBJECT has wrong type,".
PuppetException wrong_type_of(std::string_view subject, const Type& expected, const Value& value);

}  // namespace bunraku::types
