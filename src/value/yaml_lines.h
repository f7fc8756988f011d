#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "value/value.h"
#include "value/yaml_emitter.h"

namespace bunraku {

/// Writes the entries of a block mapping that need no escapes, tags or folding, exactly as libyaml would. Nearly all of
/// a report is such, and libyaml takes ten times as long over it.
class YamlLines {
 public:
  using StyleChooser = YamlEmitter::Style (*)(std::string_view text);

  /// `style_of` is given only printable ASCII.
  explicit YamlLines(StyleChooser style_of) : style_of_(style_of) {}

  /// The lines of an entry at this indentation, each with a newline before it. They last until the next call. Nothing
  /// if the entry is one for libyaml.
  std::optional<std::string_view> entry(const Value& key, const Value& value, size_t indent);
  /// Whether libyaml is sure to write this key without a `?`.
  bool is_simple_key(const Value& key);

 private:
  bool add_entry(const Value& key, const Value& value, size_t indent, int depth);
  bool add_key(const Value& key);
  bool add_inline(const Value& value);
  bool add_string(std::string_view text);
  void start_line(size_t indent);

  StyleChooser style_of_;
  std::string lines_;
  size_t line_start_ = 0;
};

}  // namespace bunraku
