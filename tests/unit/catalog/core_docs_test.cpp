#include "catalog/core_docs.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "catalog/schema.h"
#include "support/text.h"

namespace bunraku {

TEST_CASE("each attribute of each core type is described, and nothing else") {
  int described_types = 0;
  for (const std::string& type : core_type_names()) {
    const auto docs = find_core_docs(type);
    if (!docs) continue;
    ++described_types;
    const TypeSchema& schema = *find_core_schema(type);
    std::vector<std::string> wanted;
    for (const auto* attributes : {&schema.properties, &schema.parameters}) {
      for (const Symbol name : *attributes) wanted.push_back(name.str());
    }
    std::vector<std::string> described;
    for (const auto& entry : docs->attributes) described.push_back(entry.name);
    std::sort(wanted.begin(), wanted.end());
    std::sort(described.begin(), described.end());
    CHECK(join(described, " ") == join(wanted, " "));
  }
  CHECK(described_types == 12);
}

}  // namespace bunraku
