#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "preview/wording.h"

namespace bunraku::preview {

/// How one attribute differs. All of it is fit to be shown.
struct AttributeChange {
  enum class Style : uint8_t {
    Value,    ///< `before` and `after` are JSON.
    Summary,  ///< They are words about the values: "(Sensitive)", or a size and a digest.
    Diff,     ///< There is only `diff`.
  };

  std::string name;
  Style style = Style::Value;
  /// Nothing where the attribute is not set.
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::string diff;  ///< Unified hunks.
  std::string path;  ///< For the content of a directory: the file within it.
};

/// The lines that its diff removes and adds, each with its mark and its newline.
std::vector<std::string_view> changed_lines(const AttributeChange& attribute);

/// One way in which two catalogs of a node differ.
struct Change {
  enum class Kind : uint8_t {
    Added,  ///< With all its attributes.
    Removed,
    Changed,  ///< In one attribute.
    Cycle,    ///< `detail` goes round a new dependency cycle.
    OrderingRemoved,
    OrderingAdded,  ///< `resource`, then `detail`, then `other` now holds: "->", "~>", "contains" or "is applied
                    ///< before".
    Restart,        ///< Of the service `resource`, because `other` changes.
    /// Not a change of the code's making: the resource, or its attribute `detail`, differs between two compiles.
    Unstable,
  };

  Kind kind = Kind::Changed;
  std::string resource;
  bool is_container = false;
  std::vector<AttributeChange> attributes;
  std::string detail;
  std::string other;
  FileLine location;  ///< Where the resource is declared.
  /// The names of the classes that contain the resource, the nearest first. A class counts as containing itself.
  std::vector<std::string> classes;
  /// Tells apart changes that look alike because their values are concealed. It is never shown.
  size_t concealed = 0;
};

}  // namespace bunraku::preview
