#pragma once

#include <string>
#include <string_view>

#include "support/redactor.h"
#include "value/value.h"

namespace bunraku::preview {

/// Keeps the texts of a catalog's Sensitive values from showing by another way: unwrapped into a template, or as the
/// plain parameter that a class wraps.
class Secrecy {
 public:
  static constexpr std::string_view kRedacted = Redactor::kRedacted;

  void add(std::string_view secret) { redactor_.add(secret); }
  /// Each text in `contents`, at any depth.
  void add_all(const Value& contents);

  /// `text` with each secret in it replaced. With `or_parts`, all of it is if it is part of a secret.
  std::string conceal(std::string_view text, bool or_parts = false) const;
  /// The same for each text in plain data.
  Value conceal(const Value& data, bool or_parts) const;

 private:
  /// A fleet's catalogs are large, so shorter strings turn up in them by chance.
  static constexpr size_t kShortestSecret = 4;

  Redactor redactor_{kShortestSecret};
};

}  // namespace bunraku::preview
