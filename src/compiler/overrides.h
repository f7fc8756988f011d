#pragma once

#include <unordered_set>
#include <vector>

#include "compiler/declaration.h"
#include "support/string_map.h"

namespace bunraku {

class Compiler;
class Type;
enum class AttributeOrigin : uint8_t;

/// Attributes to set on a resource that is declared elsewhere.
struct Override {
  AttributeValues attributes;
  const Definition* source = nullptr;
  Location location;
};

/// Applies overrides, by Puppet's rules of who may change what.
class Overrides {
 public:
  explicit Overrides(Compiler& compiler) : compiler_(compiler) {}

  /// Applies it now if the resource has been declared, and otherwise keeps it for `apply_waiting`.
  void add(const Type& reference, Override change);
  /// A collector may override anything. In Puppet, so may all other code of its class from then on.
  void apply_for_collector(Declaration& resource, const Override& change);
  void apply_waiting(Declaration& resource);
  /// Throws Error if one still waits for its resource.
  void check_none_waits() const;

 private:
  void apply(Declaration& resource, const Override& change, AttributeOrigin origin);
  void apply_attribute(Declaration& resource, AttributeValue attribute, AttributeOrigin origin) const;
  bool outranks(const Definition* source, const Definition* other) const;

  Compiler& compiler_;
  StringMap<std::vector<Override>> waiting_;
  std::unordered_set<const Definition*> collecting_sources_;
};

}  // namespace bunraku
