#pragma once

#include "value/value.h"

namespace bunraku {

/// Bytes that are not text. Make one with `Value::make<Binary>(bytes)`.
class Binary final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Binary;

  explicit Binary(std::string bytes) : bytes_(std::move(bytes)) {}
  const std::string& bytes() const { return bytes_; }

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override { return bytes_ == static_cast<const Binary&>(other).bytes_; }
  size_t hash_code() const override { return std::hash<std::string>()(bytes_); }
  /// Base 64, on one line.
  std::string to_string() const override;

 private:
  std::string bytes_;
};

}  // namespace bunraku
