#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/non_copyable.h"
#include "value/value.h"

namespace bunraku {

/// One pass over the elements of something iterable.
class Cursor : NonCopyable {
 public:
  virtual ~Cursor() = default;

  /// Nothing after the last element.
  virtual std::optional<Value> next() = 0;
};

/// Whether `value` matches Iterable: an Array, a Hash, a String, an Integer from 0 up, a bounded Integer
/// type, an Enum type or an Iterator.
bool is_iterable(const Value& value);

/// Starts a pass, which keeps `value` alive. A Hash gives [key, value] pairs, a String its characters,
/// and the Integer N gives 0 to N - 1. Throws Error if `value` is not iterable.
///
///     for (auto cursor = iterate(value); auto element = cursor->next();) use(*element);
std::unique_ptr<Cursor> iterate(const Value& value);

/// All the elements of a pass.
Array elements_of(const Value& value);

/// Whether the elements are a hash's pairs, which a lambda of two parameters takes as key and value.
bool iterates_pairs(const Value& value);

/// The lazy value that `reverse_each`, `step` and `tree_each` return when they have no lambda.
class Iterator : public Rich {
 public:
  static constexpr Kind kKind = Kind::Iterator;

  virtual std::unique_ptr<Cursor> start() const = 0;
  virtual bool pairs() const { return false; }
  /// The T of Iterator[T]: a Type, or undef if it is not known.
  virtual Value element_type() const = 0;

  Kind kind() const final { return kKind; }
  std::string to_string() const final;
};

/// The T of the narrowest Iterable[T] that an iterable value matches: a Type, or undef if it is not known.
Value element_type_of(const Value& iterable);

/// Iterators over an iterable value: backwards, and over every `step`th element, starting with the first.
Value reversed(const Value& iterable);
Value stepped(const Value& iterable, int64_t step);

}  // namespace bunraku
