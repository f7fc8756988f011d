#pragma once

#include <string>
#include <string_view>

#include "support/regex.h"
#include "value/value.h"

namespace bunraku {

/// A regular expression as a value: `Value::make<Regexp>(source)`. Nothing is compiled until `regex` is called.
class Regexp final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Regexp;

  /// `source` is Ruby's `Regexp#source`, so a literal's `\/` has become `/`. Only Ruby code makes values with flags.
  explicit Regexp(std::string_view source, unsigned flags = 0) : source_(source), flags_(flags) {}

  /// Throws as `regex` does, but spares most plain patterns the cost of compiling.
  static Value parse(std::string_view source);

  const std::string& source() const { return source_; }
  unsigned flags() const { return flags_; }
  /// Throws Error if the source is not valid.
  const Regex& regex() const;
  /// Ruby's `inspect`, which is also how Puppet writes a literal: /a\/b/.
  std::string literal() const;
  /// Whether Puppet writes it within a group of options: if it has flags, or Ruby would tie it to UTF-8.
  bool has_options() const;
  /// The source, within such a group if it needs one: (?i-mx:source).
  std::string pattern() const;

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  size_t hash_code() const override;
  /// (?-mix:source)
  std::string to_string() const override;

 private:
  std::string source_;
  unsigned flags_;
  mutable const Regex* compiled_ = nullptr;
};

}  // namespace bunraku
