#include "store/saved_facts.h"

#include "environment/settings.h"
#include "support/files.h"

namespace bunraku {

Facts* StoredFacts::facts_of(std::string_view node) {
  if (node != node_) {
    forget();
    facts_.reset();
    if (const std::optional<NodeFacts> stored = store_.find_facts(node)) {
      facts_ = Facts::from_value(stored->facts);
    } else if (const std::string cached = fmt::format("{}/facts/{}.yaml", settings_.string("yamldir"), node);
               is_file(cached)) {
      facts_ = Facts::from_file(cached);
    }
    node_ = node;
  }
  return facts_ ? &*facts_ : nullptr;
}

}  // namespace bunraku
