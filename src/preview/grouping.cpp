#include "preview/grouping.h"

#include <vector>

#include "preview/wording.h"
#include "support/digest.h"

namespace bunraku::preview {

// A string may name one host on every node, that host included, and a host may be called `mail` or `www`. So the match
// that replaces least comes first.
Grouping::Group Grouping::find(std::string_view identity, std::string_view node) {
  std::vector<std::string> keys;
  for (int level = 0; level < 3; ++level) {
    keys.push_back(hex_digest(Digest::Algorithm::Sha256,
                              level == 0 ? std::string(identity) : without_node_name(identity, node, level == 2)));
    if (const auto known = numbers_.find(keys.back()); known != numbers_.end()) return {known->second, level > 0};
  }
  for (std::string& key : keys) numbers_.emplace(std::move(key), count_);
  return {count_++};
}

}  // namespace bunraku::preview
