#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/parameter_values.h"
#include "engine/resource.h"
#include "support/error.h"

// Readers of a resource's declared attributes, for `Resource::configure`. Each throws Error for a value that it cannot
// take, and none puts a Sensitive value in the message.
namespace bunraku::engine {

/// Throws the error for a bad value of `attribute`.
[[noreturn]] void reject(const Resource& resource, std::string_view attribute, std::string_view reason);
/// The same with "expected EXPECTED, got VALUE" as the reason.
[[noreturn]] void reject_value(const Resource& resource, std::string_view attribute, std::string_view expected);

/// Its row in the table of the resource's core type, or of the metaparameters.
const Attribute& attribute_row(const Resource& resource, std::string_view attribute);

// These three take the allowed values and the default from that row.
bool flag(const Resource& resource, std::string_view attribute);
/// With aliases resolved. Empty for no value and no default, or for a number where the row allows one.
std::string_view choice(const Resource& resource, std::string_view attribute);
int64_t whole_number(const Resource& resource, std::string_view attribute);

/// A string with no NUL byte in it; a number is taken as its digits.
std::optional<std::string> optional_string(const Resource& resource, std::string_view attribute);
/// The same, which must be an absolute path.
std::optional<std::string> optional_path(const Resource& resource, std::string_view attribute);

/// The errors that `flag`, `choice` and `whole_number` would throw, found without a run. A Deferred or Sensitive value
/// passes, as does a word that Puppet allows on another system.
std::vector<Error> find_invalid_values(const CatalogResource& resource);

}  // namespace bunraku::engine
