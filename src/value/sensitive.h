#pragma once

#include "value/value.h"

namespace bunraku {

/// A value that must not be shown. Make one with `Value::make<Sensitive>(secret)`.
class Sensitive final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Sensitive;

  explicit Sensitive(Value value) : value_(std::move(value)) {}
  const Value& unwrap() const { return value_; }

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override { return value_ == static_cast<const Sensitive&>(other).value_; }
  size_t hash_code() const override { return value_.hash_code(); }
  std::string to_string() const override { return "Sensitive [value redacted]"; }

 private:
  Value value_;
};

}  // namespace bunraku
