#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "value/value.h"
#include "value/yaml.h"

namespace bunraku {

/// The rules of PyYAML's safe loader, which reclass reads with.
extern const YamlRules kPythonRules;

/// Whether PyYAML takes `text`, unquoted, for a string.
bool python_reads_as_string(std::string_view text);

/// A scalar that Python has and Value has not.
class PythonScalar final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;
  enum class Sort : uint8_t { LongInteger, Date, Time, Bytes };

  PythonScalar(Sort sort, std::string text, std::string repr)
      : sort_(sort), text_(std::move(text)), repr_(std::move(repr)) {}
  /// Null unless `value` is one.
  static const PythonScalar* from(const Value& value);

  Sort sort() const { return sort_; }
  /// Decimal digits, an ISO date or time, or the bytes themselves.
  const std::string& text() const { return text_; }
  const std::string& repr() const { return repr_; }

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  std::string to_string() const override { return sort_ == Sort::Bytes ? repr_ : text_; }

 private:
  Sort sort_;
  std::string text_;
  std::string repr_;
};

}  // namespace bunraku
