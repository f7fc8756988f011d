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
/// "site.pp:12"; empty without a file.
std::string place_text(std::string_view file, uint32_t line);

using bunraku::printable;
/// The start of a document for `--json`: its version.
Hash json_document();
/// A String that JSON can hold, whatever bytes `text` has.
Value json_text(std::string_view text);
/// Adds `file` and `line` if they are known.
void set_place(Hash& data, std::string_view file, uint32_t line);

/// `text` with a mark for each whole mention of the node's name, and if asked of its first label, so that texts which
/// differ only in their nodes' own names are equal.
std::string without_node_name(std::string_view text, std::string_view node, bool or_host = true);

}  // namespace bunraku::preview
