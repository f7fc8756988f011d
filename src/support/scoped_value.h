#pragma once

#include <type_traits>
#include <utility>

#include "support/non_copyable.h"

namespace bunraku {

/// Gives a variable a value until the end of the scope, and then its old one again.
template <class T>
class ScopedValue : NonCopyable {
 public:
  ScopedValue(T& variable, std::type_identity_t<T> value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ~ScopedValue() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

}  // namespace bunraku
