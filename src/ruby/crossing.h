#pragma once

#include <span>
#include <string_view>

#include "ruby/twins.h"

/// Values, on their way across the boundary. vm.h says what becomes of each kind.
namespace bunraku::ruby {

RubyHandle to_ruby(const Value& value);
RubyHandle to_ruby_array(std::span<const Value> values);
/// As the 3.x function API has them: copies, with "" for an undef argument, and text for most rich values.
RubyHandle to_legacy_arguments(std::span<const Value> values);

Array from_ruby(std::span<const RubyHandle> handles);

/// Brackets a call into Ruby. Make it before converting the arguments.
///
/// Finding out what Ruby changed means comparing the containers that the call was lent. Small ones are always
/// compared; large ones only if the code could change them at all (`may_mutate`).
class Loan {
 public:
  /// Without a table, containers are copied.
  Loan(Twins* twins, bool may_mutate);
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan();

  /// Copies back what Ruby changed, and converts the call's result.
  Value close(RubyHandle result);

 private:
  Twins* twins_;
  Twins::Frame outer_;
  bool closed_ = false;
};

/// For a callback that is about to run Puppet code: copies back what the call has changed so far. It takes bounded
/// time, so a change to a large container that was not passed to the callback shows only when the call ends.
void publish_changes();

/// False only if Ruby source has no way to change an array, a hash or a string in place.
bool may_mutate(std::string_view code);

}  // namespace bunraku::ruby
