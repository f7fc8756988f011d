#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bunraku {

/// What `describe` says of a resource type.
struct TypeDocs {
  struct Entry {
    std::string name;
    std::string text;
  };

  std::string text;
  std::vector<Entry> attributes;
  std::vector<Entry> providers;
};

/// Nothing for a name that is not that of a core type which manifests use.
std::optional<TypeDocs> find_core_docs(std::string_view name);
std::vector<TypeDocs::Entry> metaparameter_docs();

}  // namespace bunraku
