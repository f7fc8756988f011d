#pragma once

#include <string>
#include <string_view>

#include "compiler/puppet_wording.h"
#include "value/value.h"

namespace bunraku {
class Declaration;
}

namespace bunraku::wording {

inline constexpr const char* kArgumentError = "ArgumentError";
inline constexpr const char* kError = "Puppet::Error";
inline constexpr const char* kLookupError = "Puppet::DataBinding::LookupError";
inline constexpr const char* kParseError = "Puppet::ParseError";
inline constexpr const char* kParseErrorWithIssue = "Puppet::ParseErrorWithIssue";
inline constexpr const char* kPreformatted = "Puppet::PreformattedError";
inline constexpr const char* kResourceError = "Puppet::ResourceError";

/// Puppet's exception for an error that has none attached. `node` is the expression that failed, if one did.
PuppetException derive_exception(const Error& error, const ast::Node* node);

/// The whole location after a space, or nothing if it is unknown.
std::string column_suffix(Location location);

// For errors whose own messages say too little to derive Puppet's.
PuppetException not_numeric(const Value& value, Location location);
PuppetException coerced_to_number(const Value& text, const Value& number, Location location);
/// `titles` is what the expression gave, and `position` counts in its flattened form.
PuppetException bad_title(const Value& titles, size_t position, Location location);
/// `node` is the name of the node if a function wants the class, and empty if a declaration does.
PuppetException class_not_found(std::string_view name, std::string_view node);
PuppetException declared_twice(const Declaration& resource, const Declaration& earlier);
/// `name` is an alias of `resource`, or else stands for its key attributes.
PuppetException name_taken(const Declaration& resource, const Declaration& holder, std::string_view name);

}  // namespace bunraku::wording
