#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/schema.h"
#include "support/string_map.h"

namespace bunraku {

/// Finds a catalog's resources as an agent does: by title, alias or key attributes.
///
/// The compiler's ResourceTable has a looser rule, as Puppet's compiler does: there `/a//b` and `/a/b` are two files.
class ResourceNames {
 public:
  /// `schema` is null for a container or an unknown type, and `key` is then ignored; see `key_of`. If another resource
  /// has one of the names already, that resource keeps the name and is returned.
  std::optional<ResourceId> add(ResourceId id, const CatalogResource& resource, const TypeSchema* schema,
                                const Array& key);
  std::optional<ResourceId> add_alias(ResourceId id, std::string_view type, std::string_view alias);

  /// The type's name may be in any case.
  std::optional<ResourceId> find(std::string_view type, std::string_view title) const;
  /// The same for "Type[title]".
  std::optional<ResourceId> find(std::string_view reference) const;
  /// In the order in which they were added. `type` is capitalised.
  std::span<const ResourceId> of_type(std::string_view type) const;

 private:
  struct OfType {
    const TypeSchema* schema = nullptr;
    std::vector<ResourceId> all;
    StringMap<ResourceId> by_name;
  };

  StringMap<OfType> types_;
};

/// The title that an agent gives a class: "Apache::Mod" for "::apache::mod", and "Main" for "".
std::string applied_class_title(std::string_view name);

/// The values of the key attributes, declared or implied by the title, in the order of the attributes' names. One that
/// has no value is undef.
Array key_of(const CatalogResource& resource, const TypeSchema& schema);

/// The path that a file manages, without `.`, `..` or extra slashes.
std::string normal_file_path(std::string_view path);

}  // namespace bunraku
