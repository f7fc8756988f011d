#pragma once

#include "support/redactor.h"
#include "value/nested.h"

namespace bunraku::preview {

/// `value` is a parameter such as `show_diff`, or null.
inline bool is_switched_off(const Value* value) {
  return value != nullptr && (*value == Value::boolean(false) || *value == "false" || *value == "no");
}

/// What Puppet keeps out of its own logs, though it is not wrapped.
inline bool is_kept_from_logs(std::string_view type, std::string_view parameter, const Value* show_diff) {
  return parameter == "password" ? type == "User" : parameter == "content" && is_switched_off(show_diff);
}

/// Keeps the strings of a catalog's Sensitive values from showing by another way: unwrapped into a template, or as the
/// plain parameter that a class wraps.
class Secrecy {
 public:
  static constexpr std::string_view kRedacted = Redactor::kRedacted;

  explicit Secrecy(const Array& secrets = {}) { add_all(Value::array(secrets)); }

  void add(std::string_view secret) { redactor_.add(secret); }
  /// Each string in `contents`, at any depth.
  void add_all(const Value& contents) {
    const auto add_string = [&](const Value& leaf) {
      if (leaf.is_string()) add(leaf.as_string());
    };
    each_leaf(contents, add_string, HashKeys::Skipped);
  }

  /// `text` with each secret in it replaced. With `or_parts`, all of `text` is replaced if it is part of a secret.
  std::string conceal(std::string_view text, bool or_parts = false) const {
    return or_parts && redactor_.is_part_of_secret(text) ? std::string(kRedacted) : redactor_.redact(text);
  }
  /// The same for each string in plain data. A key is never taken for a part of a secret.
  Value conceal(const Value& data, bool or_parts) const {
    const auto concealed = [&](bool parts) {
      return [this, parts](const Value& string) { return Value::string(conceal(string.as_string(), parts)); };
    };
    return map_strings(or_parts ? map_strings(data, concealed(true), HashKeys::Skipped) : data, concealed(false));
  }

 private:
  /// A fleet's catalogs are large, so shorter strings turn up in them by chance.
  static constexpr size_t kShortestSecret = 4;

  Redactor redactor_{kShortestSecret};
};

}  // namespace bunraku::preview
