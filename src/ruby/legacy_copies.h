#pragma once

#include <span>

#include "ruby/plugin/interface.h"
#include "support/non_copyable.h"
#include "value/value.h"

namespace bunraku::ruby {

class Twins;

/// Makes the arguments of a function of the 3.x API: copies, with "" for an undef argument.
///
/// Old code asks such functions about one large hash in a loop, as in `has_key($users, $name)`. So the last large copy
/// is given to the same function again if it is still like the original, which is several times quicker to tell than
/// to copy.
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
  bool is_untouched_copy(RubyHandle copy, const Value& original) const;

  const Twins& twins_;
  RubyHandle function_ = 0;
  Value original_;
  Value copy_;  ///< An Object. Undef while a call has it.
};

}  // namespace bunraku::ruby
