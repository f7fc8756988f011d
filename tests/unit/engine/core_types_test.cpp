#include "catalog/core_types.h"

#include <doctest/doctest.h>

#include "engine/provider_set.h"
#include "support/text.h"

namespace bunraku {

TEST_CASE("each attribute of a described core type is described, and allows its own default") {
  int described_types = 0;
  for (const CoreType& type : core_types()) {
    if (type.doc.empty()) continue;
    ++described_types;
    for (const Attribute& row : type.attributes) {
      INFO(std::string(type.name), " ", std::string(row.name));
      CHECK(!row.doc.empty());
      if (!row.default_value.empty()) CHECK(!row.expected_instead_of(Value::string(row.default_value)));
    }
  }
  CHECK(described_types == 12);
}

TEST_CASE("a type has native providers if it has the attribute, and they have only features that the type knows") {
  for (const CoreType& type : core_types()) {
    const auto providers = engine::native_providers(type.name);
    CHECK(providers.empty() == (type.find("provider") == nullptr));
    std::string known = std::string(type.features) + " batches";
    for (const Attribute& row : type.attributes) known += " " + std::string(row.feature);
    for (const engine::ProviderRow* provider : providers) {
      INFO(std::string(provider->name));
      CHECK(!has_word(type.foreign_providers, provider->name));
      for (const std::string_view feature : split(provider->features, " ")) CHECK(has_word(known, feature));
    }
  }
}

}  // namespace bunraku
