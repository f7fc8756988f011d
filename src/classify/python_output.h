#pragma once

#include <string>

#include "value/value.h"

namespace bunraku {

/// The value of a map's entry that is made only when one of the functions below writes it, so that a large document
/// is never in memory whole.
class LazyValue : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  /// Null unless `value` is one.
  static const LazyValue* from(const Value& value) {
    return value.is(kKind) ? dynamic_cast<const LazyValue*>(&value.as_rich()) : nullptr;
  }

  virtual Value make() const = 0;
  Kind kind() const override { return kKind; }
  std::string to_string() const override { return "..."; }
};

/// What PyYAML's safe dumper writes, without anchors: sorted keys, ASCII only, a last newline. Unless `pretty`, it is
/// all in flow style.
std::string to_python_yaml(const Value& value, bool pretty = true);
/// Python's `json.dumps`, indented by two or compact, with no last newline. Dates become text and bytes base 64, where
/// Python would fail.
std::string to_python_json(const Value& value, bool pretty = true);

}  // namespace bunraku
