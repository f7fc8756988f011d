#pragma once

#include <span>
#include <vector>

#include "ruby/plugin/interface.h"
#include "support/non_copyable.h"
#include "value/value.h"

namespace bunraku::ruby {

class Twins;

/// Makes the arguments of a function of the 3.x API: copies, with "" for an undef argument.
///
/// Old code asks such functions about one large hash in a loop, as in `has_key($users, $name)`. So each of the last
/// few large copies is given to the same function again if it is still like the original, which is several times
/// quicker to tell than to copy.
class LegacyCopies {
 public:
  explicit LegacyCopies(const Twins& twins) : twins_(twins) {}

  /// Lasts for as long as the call.
  class Arguments : NonCopyable {
   public:
    Arguments(LegacyCopies& copies, RubyHandle function, std::span<const Value> values);
    ~Arguments();

    RubyHandle list() const { return list_; }

   private:
    RubyHandle copy_of(const Value& value);

    LegacyCopies& copies_;
    RubyHandle function_;
    RubyHandle list_;
    Value original_;
    Value copy_;
  };

 private:
  struct Kept {
    RubyHandle function = 0;
    Value original;
    Value copy;  ///< An Object.
  };

  /// Undef if there is none.
  Value take(RubyHandle function, const Value& original);
  bool is_untouched_copy(RubyHandle copy, const Value& original) const;

  const Twins& twins_;
  std::vector<Kept> kept_;  ///< The latest last. A copy is not here while a call has it.
};

}  // namespace bunraku::ruby
