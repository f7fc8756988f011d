#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "catalog/resource_names.h"
#include "support/function_ref.h"

namespace bunraku {

/// `source` comes before `target`, or contains it.
struct Relationship {
  enum class Kind : uint32_t {
    Before,    ///< `before`, `require` or `->`.
    Notifies,  ///< `notify`, `subscribe` or `~>`.
    Contains,
    Automatic,  ///< A core type's automatic requirement.
  };

  ResourceId source{};
  ResourceId target{};
  Kind kind = Kind::Before;
  ResourceId declarer{};  ///< The end whose parameters make the relationship; for containment, the member.

  /// What `parameter`, one of `kRelationshipParameters`, means when `declarer` names `other` in it.
  static Relationship declared(ResourceId declarer, std::string_view parameter, ResourceId other);

  bool is_explicit() const { return kind == Kind::Before || kind == Kind::Notifies; }
  bool operator==(const Relationship&) const = default;
};

/// The relationships of a catalog, with containers still standing for their contents. Add the explicit ones first.
class RelationshipList {
 public:
  const std::vector<Relationship>& all() const { return all_; }

  void add(const Relationship& relationship);
  /// Adds those that a resource declares. `parameter` gives a parameter's value, with references as strings.
  /// `on_unknown` is told of each reference that names no resource, and of its parameter.
  void add_explicit(ResourceId id, const ResourceNames& names, FunctionRef<Value(std::string_view)> parameter,
                    FunctionRef<void(std::string_view, std::string_view)> on_unknown);
  /// Adds it unless it is overruled.
  void add_automatic(const Relationship& relationship);
  /// Any earlier relationship between the two resources, in either direction, overrules an automatic one. Nor does a
  /// resource require itself automatically.
  bool overrules(const Relationship& automatic) const;

 private:
  std::vector<Relationship> all_;
  std::unordered_set<uint64_t> related_pairs_;
};

/// Whether a resource only holds others, as a class, a node, a stage or a defined resource does. `schema` is that of
/// its type, or null; it decides for the catalogs of old servers, which state no kinds.
bool is_container(const CatalogResource& resource, const TypeSchema* schema);

/// What an agent would make of a catalog's names and relationships, as far as the catalog alone decides. The engine
/// adds generated resources, and the automatic relationships of modules' types.
struct ResolvedCatalog {
  /// `find_schema` gives null for a type that is defined in a manifest, or unknown. Unknown references are left out.
  ResolvedCatalog(const Catalog& catalog, FunctionRef<const TypeSchema*(Symbol)> find_schema);

  std::vector<const TypeSchema*> schemas;  ///< By ResourceId. Null for a container or an unknown type.
  ResourceNames names;
  RelationshipList relationships;
};

}  // namespace bunraku
