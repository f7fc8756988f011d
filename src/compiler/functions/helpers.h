#pragma once

#include <string>
#include <string_view>

#include "compiler/call.h"
#include "support/error.h"
#include "support/function_ref.h"

namespace bunraku {

/// For a mistake that a signature cannot express. The message reads "'NAME' PROBLEM".
Error bad_argument(const Call& call, std::string_view problem);

/// Warns "'NAME' PROBLEM" once for each location, unless the setting `disable_warnings` silences deprecations.
void warn_deprecated(const Call& call, std::string_view problem);

/// Whether the call is to behave as in Puppet 8.
bool follows_puppet_8(const Call& call);

/// An argument as the functions of Puppet's 3.x API get it. Undef becomes "" except within a container; regular
/// expressions, versions, times and binaries become strings; references become plain.
Value legacy_argument(const Value& argument);
Array legacy_arguments(Arguments arguments);
/// The same, for an argument that must then be a String.
std::string legacy_string(const Call& call, size_t position);

/// `text` as a String in the encoding of `original`, from which it was made: a byte string stays one.
Value derived_string(const Value& original, std::string_view text);

/// Ruby's `Array#join`: nested arrays are joined too, and other elements are written by `to_s`.
std::string ruby_join(const Array& items, std::string_view separator);
/// The same as a String, which is a byte string where Ruby would make it one.
Value joined_string(const Array& items, std::string_view separator);

/// What the call's block makes of `value`, or without a block the value itself.
inline Value through_block(const Call& call, const Value& value) {
  return call.block != nullptr ? (*call.block)({value}) : value;
}

/// Whether the block can be called with two arguments. Iterating functions prefer that to one.
inline bool takes_two(const Block& block) { return block.fewest_arguments() <= 2 && block.most_arguments() >= 2; }

/// Asks a comparing block about `a` and `b`: -1, 0 or 1.
int order_by_block(const Call& call, const Value& a, const Value& b);

/// Gathers values under keys, both in the order in which they came.
class Groups {
 public:
  void add(const Value& key, Value member);
  /// Each key with the Array of its members. Call it once.
  Hash take();

 private:
  Hash positions_;
  std::vector<Array> members_;
};

}  // namespace bunraku
