#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/printable.h"
#include "value/value.h"

namespace bunraku::preview {

/// Positions in a sorted list of node names, rising.
using NodeSet = std::vector<uint32_t>;

/// "5 nodes: a, b, c and 2 more".
std::string some_nodes(const std::vector<std::string>& names);
std::string some_nodes(const std::vector<std::string>& names, const NodeSet& nodes);
/// "a, b, c and 2 more".
std::string some_node_names(const std::vector<std::string>& names, const NodeSet& nodes, size_t most = 3);

/// A location that means the same in every process.
struct FileLine {
  std::string file;   ///< Empty if it is unknown.
  uint32_t line = 0;  ///< 0 if it is unknown.

  /// "site.pp:12".
  std::string describe() const;
  /// Adds `file` and `line` if they are known.
  Hash& add_to(Hash& data) const;
};

/// The start of a document for `--json`: its version.
Hash json_document();
/// A String that JSON can hold, whatever bytes `text` has.
Value json_text(std::string_view text);
/// What is shown for bytes that are not text: "(12 bytes, sha256 ...)".
std::string size_and_digest(std::string_view bytes);

/// `text` with a mark for each whole mention of the node's name, and if asked of its first label, so that strings which
/// differ only in their nodes' own names are equal.
std::string without_node_name(std::string_view text, std::string_view node, bool or_host = true);

}  // namespace bunraku::preview
