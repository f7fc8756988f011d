#include "preview/grouping.h"

#include "preview/wording.h"
#include "support/digest.h"

namespace bunraku::preview {

// A text may name one host on every node, that host included, so an exact match comes first.
Grouping::Group Grouping::find(std::string_view identity, std::string_view node) {
  std::string exact = hex_digest(Digest::Algorithm::Sha256, identity);
  if (const auto known = exact_.find(exact); known != exact_.end()) return {known->second};
  if (const std::string nameless = without_node_name(identity, node); nameless != identity) {
    const auto [entry, is_new] = nameless_.emplace(hex_digest(Digest::Algorithm::Sha256, nameless), count_);
    if (!is_new) return {entry->second, true};
  }
  exact_.emplace(std::move(exact), count_);
  return {count_++};
}

}  // namespace bunraku::preview
