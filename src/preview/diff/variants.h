#pragma once

#include <span>
#include <string>
#include <vector>

#include "preview/wording.h"

namespace bunraku::preview {

/// One form that a change takes, on some of the nodes. A node's own name is masked: see `without_node_name`.
struct Variant {
  std::string title;
  /// What changes, in lines. Each starts with a character that says which side it is of.
  std::string text;
  const NodeSet* nodes = nullptr;
};

struct VariantSet {
  std::vector<size_t> members;  ///< Positions among the variants, rising.
  bool alike = true;            ///< If not, they are together only because there are too many to show.
};

/// Sorts the variants of one declaration into sets whose members differ only in their nodes' values. Each is in one.
///
/// Nothing says which words of a catalog came from a node's facts or data, so the variants are compared. A variant
/// stays apart if its lines have another form, if it has a keyword such as `absent` or `false` that the others lack, or
/// if it departs from a word on which most nodes agree.
std::vector<VariantSet> sort_variants(std::span<const Variant> variants);

}  // namespace bunraku::preview
