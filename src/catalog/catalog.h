#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku {

/// Puppet's `kind` field. Catalogs from old servers do not state it.
enum class ResourceKind : uint8_t { Unstated, Unknown, Class, DefinedType, CompilableType };

/// A position in `Catalog::resources`.
enum class ResourceId : uint32_t {};

struct CatalogParameter {
  Symbol name;
  /// A Sensitive value stays wrapped, a reference is a Type value or a string, and a Deferred is an object.
  Value value;
};

/// One resource, as plain data. It has no undef parameter, and no namevar that merely repeats the title.
struct CatalogResource {
  Symbol type;  ///< Capitalised as in references: "File", "Apache::Vhost".
  std::string title;
  Location location;
  bool exported = false;
  ResourceKind kind = ResourceKind::Unstated;
  std::vector<Symbol> tags;
  std::vector<CatalogParameter> parameters;

  /// "Type[title]".
  std::string reference() const;
  /// Null if the parameter is absent.
  const Value* find(std::string_view name) const;
  /// Adds a parameter, or changes one where it stands.
  void set(Symbol name, Value value);
};

struct ContainmentEdge {
  ResourceId container;
  ResourceId member;
};

/// What the compiler makes and the engine applies.
struct Catalog {
  std::string name;
  std::string environment;
  Value version;     ///< The time of the compile in seconds, or the text that `config_version` printed.
  std::string uuid;  ///< Null on the wire if empty; see `new_uuid`.
  std::string code_id;
  std::vector<Symbol> tags;
  std::vector<std::string> classes;
  std::vector<CatalogResource> resources;  ///< In manifest order.
  std::vector<ContainmentEdge> edges;
  /// The parts of the resources' strings that are decrypted eyaml values, for the node to keep out of its log.
  std::vector<std::string> decrypted_text;

  const CatalogResource& operator[](ResourceId id) const { return resources[static_cast<size_t>(id)]; }
  CatalogResource& operator[](ResourceId id) { return resources[static_cast<size_t>(id)]; }
  ResourceId add(CatalogResource resource);
};

/// A random (version 4) UUID, for catalogs and transactions.
std::string new_uuid();

}  // namespace bunraku
