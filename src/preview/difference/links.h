#pragma once

#include <cstdint>
#include <vector>

#include "catalog/catalog.h"

namespace bunraku::difference {

/// A tie between two resources, which are known by their positions in the catalog.
struct Link {
  enum class Kind : uint32_t {
    Before,    ///< `before`, `require` or `->`.
    Notifies,  ///< `notify`, `subscribe` or `~>`.
    Contains,
    Implied,  ///< A core type's automatic requirement.
    Feeds,    ///< A concat fragment is part of a file. That orders nothing.
  };

  uint32_t from = 0;
  uint32_t to = 0;
  Kind kind = Kind::Before;
  uint32_t declarer = 0;  ///< The end whose parameters make the link.

  bool is_explicit() const { return kind == Kind::Before || kind == Kind::Notifies; }
  bool operator==(const Link&) const = default;
};

/// The links that the catalog alone decides. The automatic requirements of modules' types are not among them: those
/// are code that runs on the node.
std::vector<Link> links_of(const Catalog& catalog);

/// Whether it is a class, a node, a stage or a defined resource, which only holds others.
bool is_container(const CatalogResource& resource);

}  // namespace bunraku::difference
