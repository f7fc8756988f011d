#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/call.h"
#include "value/type.h"

namespace bunraku {

/// Anything that a manifest can call: built in, written in Puppet, or written in Ruby. The Loader owns it.
class Function {
 public:
  virtual ~Function() = default;
  virtual Value call(Call& call) const = 0;
  /// The declared type of the result, or null. A Deferred call is checked against a parameter's type by this.
  virtual TypeRef return_type() const { return {}; }
};

/// What one overload accepts.
struct Signature {
  struct Parameter {
    std::string name;
    TypeRef type;
  };

  std::vector<Parameter> parameters;
  size_t required = 0;   ///< How many arguments there must be at least.
  bool repeats = false;  ///< Whether the last parameter takes all further arguments.
  TypeRef block;         ///< A Callable, or null if no block is taken.
  bool block_required = false;

  /// Reads the notation that Builtin describes.
  static Signature parse(std::string_view text, TypeResolver& types);
  bool accepts(const Call& call) const;
};

/// The position of the first signature that accepts the call. If none does, throws an Error that says why.
size_t choose_overload(std::span<const Signature> signatures, const Call& call);

/// "expects between 1 and 2 arguments, got 3". `most` may be `Block::kUnlimited`.
std::string describe_count_mismatch(size_t fewest, size_t most, size_t given);

}  // namespace bunraku
