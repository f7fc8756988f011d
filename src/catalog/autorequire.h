#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "catalog/relationships.h"

namespace bunraku {

/// Works out the automatic requirements of the core types from the catalog alone. Use it once the catalog is whole.
class Autorequirer {
 public:
  /// `names` must outlive it. `gid_of` gives the `gid` of a group.
  Autorequirer(const ResourceNames& names, std::function<Value(ResourceId)> gid_of)
      : names_(names), gid_of_(std::move(gid_of)) {}

  /// What the rule of the resource's type finds, whether or not the manifest overrules it.
  std::vector<Relationship> requirements_of(ResourceId id, const CatalogResource& resource, const TypeSchema& schema);

  /// For the rules. False if the catalog has no such resource.
  bool require(std::string_view type, std::string_view name);
  /// For the rules: requires the catalog's first group with this number.
  void require_group(int64_t gid);

 private:
  const ResourceNames& names_;
  std::function<Value(ResourceId)> gid_of_;
  std::unordered_map<int64_t, ResourceId> groups_by_gid_;
  size_t indexed_groups_ = 0;
  std::vector<ResourceId> required_;
};

// The rules, which the table of core types lists.
void autorequire_exec(const CatalogResource& exec, Autorequirer& catalog);
void autorequire_file(const CatalogResource& file, Autorequirer& catalog);
void autorequire_package(const CatalogResource& package, Autorequirer& catalog);
void autorequire_user(const CatalogResource& user, Autorequirer& catalog);

}  // namespace bunraku
