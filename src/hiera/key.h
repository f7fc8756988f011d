#pragma once

#include <optional>
#include <string_view>

#include "value/value.h"

namespace bunraku::hiera {

/// A key such as `users."a.b".0`: a root, which data files hold, and a path into its value.
class Key {
 public:
  /// `text` must outlive the key. Throws Error if its dots and quotes do not add up.
  explicit Key(std::string_view text);

  std::string_view text() const { return text_; }
  /// A String.
  const Value& root() const { return root_; }
  /// Strings and Integers.
  const Array& path() const { return path_; }
  /// What comes before the root's first `::`, if it has one.
  std::optional<std::string_view> module() const;

  /// Follows the path from position `first`. Nothing if it leads nowhere; throws Error if it leads into a scalar.
  std::optional<Value> dig(Value value, size_t first = 0) const;
  /// The smallest value in which `dig` finds `value`.
  Value bury(Value value) const;

 private:
  std::string_view text_;
  Value root_;
  Array path_;
};

}  // namespace bunraku::hiera
