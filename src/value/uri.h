#pragma once

#include <optional>

#include "value/value.h"

namespace bunraku {

class Uri final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Uri;

  struct Parts {
    std::optional<std::string> scheme, userinfo, host, path, query, fragment, opaque;
    std::optional<int64_t> port;  ///< The scheme's usual one if the URI gives none.
    bool operator==(const Parts&) const = default;
  };

  explicit Uri(Parts parts) : parts_(std::move(parts)) {}
  /// Throws Error unless `text` is a URI reference of RFC 3986.
  static Value parse(std::string_view text);
  /// From a hash of parts. Throws Error if they make no URI.
  static Value build(const Hash& parts);

  const Parts& parts() const { return parts_; }
  /// A member of Parts by name, undef if it is absent; nothing if there is no such member.
  std::optional<Value> part(std::string_view name) const;
  /// The parts that the type `URI[uri]` asks for.
  Hash constraints() const;
  /// `uri + reference`, which is a URI or a String. Throws Error for anything else.
  Value merge(const Value& reference) const;

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  std::string to_string() const override;

 private:
  Parts parts_;
};

}  // namespace bunraku
