#pragma once

#include <cstdint>
#include <initializer_list>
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

using bunraku::texts_of;

/// Throws the error for a bad value of `attribute`.
[[noreturn]] void reject(const Resource& resource, std::string_view attribute, std::string_view reason);
/// The same with "expected EXPECTED, got VALUE" as the reason.
[[noreturn]] void reject_value(const Resource& resource, std::string_view attribute, std::string_view expected);

/// true or yes, false or no, as a Boolean or a string in any case.
bool flag(const Resource& resource, std::string_view attribute, bool fallback);
/// One of `choices`, which a Boolean or a number may also spell. Of an array, the first element counts.
std::string_view choice(const Resource& resource, std::string_view attribute,
                        std::initializer_list<std::string_view> choices, std::string_view fallback = "");
/// A string with no NUL byte in it; a number is taken as its digits.
std::optional<std::string> text(const Resource& resource, std::string_view attribute);
/// The same, which must be an absolute path.
std::optional<std::string> path_text(const Resource& resource, std::string_view attribute);
/// An Integer, or a string of decimal digits, that is at least `least`.
std::optional<int64_t> whole_number(const Resource& resource, std::string_view attribute, int64_t least = 0);

}  // namespace bunraku::engine
