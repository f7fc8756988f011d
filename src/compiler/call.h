#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "support/source.h"
#include "value/value.h"

namespace bunraku {

class Compiler;
class Scope;
class Type;

using Arguments = std::span<const Value>;

/// A lambda, or a Ruby block, given to a function. It lasts only as long as that call.
class Block {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  virtual ~Block() = default;
  /// Checks the arguments and runs the body. `next()` ends here; BreakJump and ReturnJump pass through.
  virtual Value call(Arguments arguments) const = 0;
  /// `memo = call({memo, item})`. A body that ends by adding to the memo may then do so in place, and not to a copy.
  virtual void accumulate(Value& memo, const Value& item) const { memo = (*this)({memo, item}); }
  /// As written: optional parameters count, and `*$rest` counts as one.
  virtual size_t parameter_count() const = 0;
  virtual size_t fewest_arguments() const = 0;
  virtual size_t most_arguments() const = 0;
  /// Null for a parameter with no declared type.
  virtual const Type* parameter_type(size_t /*position*/) const { return nullptr; }

  Value operator()(std::initializer_list<Value> arguments) const { return call({arguments.begin(), arguments.size()}); }
};

/// Thrown by `break()`. The iterating function that called the block catches it.
struct BreakJump {
  Location location;
};

/// Thrown by `next()`, and caught by the nearest lambda, function, class or defined type.
struct NextJump {
  Value value;
  Location location;
};

/// Thrown by `return()`, and caught by the nearest function, class or defined type.
struct ReturnJump {
  Value value;
  Location location;
};

/// One call of a function. An Error thrown without a location gets that of the call.
struct Call {
  Scope& scope;
  std::string_view name;
  Arguments arguments;
  const Block* block = nullptr;
  Location location;

  Compiler& compiler() const;
  size_t size() const { return arguments.size(); }
  /// Whether the argument was given, and is not undef.
  bool has(size_t position) const { return position < size() && !arguments[position].is_undef(); }
  /// Undef for an optional argument that was left out.
  const Value& arg(size_t position) const;
  // These assert the kind, which the signature has checked.
  std::string_view string(size_t position) const { return arg(position).as_string(); }
  int64_t integer(size_t position) const { return arg(position).as_integer(); }
  const Array& array(size_t position) const { return arg(position).as_array(); }
  const Hash& hash(size_t position) const { return arg(position).as_hash(); }
};

/// One overload of a built-in function. Neighbouring rows of a table that share a name are tried in order.
///
/// A signature lists parameters in Puppet's type language, and is parsed on first use:
///
///     "String $text, Integer $width?, Any *$rest, Callable[1, 2] &$block?"
///
/// `?` marks a parameter that may be left out, `*` takes any number of arguments, `+` at least one, `&` the block.
struct Builtin {
  std::string_view name;
  std::string_view signature;
  Value (*body)(Call&);
  std::string_view doc;  ///< One line, on the first overload.
};

}  // namespace bunraku
