#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/compiler.h"

namespace bunraku {

namespace hiera {
class Explanation;
}

/// How an attribute came to be set.
enum class AttributeOrigin : uint8_t {
  ResourceDefault,  ///< `File { mode => ... }`
  Declaration,
  Data,  ///< The automatic lookup of a class's parameter.
  ParameterDefault,
  Override,
  Collector,
  Arrow,
  RequireFunction,
  Container,  ///< A metaparameter that was handed down.
};

/// Is told where everything in a catalog comes from, as it is compiled: see `NodeData::provenance`. A subclass listens
/// for what it needs. The declarations last as long as the Compiler.
class Provenance {
 public:
  virtual ~Provenance() = default;

  /// In rising precedence, so a default that the declaration displaces is told of too. If the attribute `appends`, its
  /// value is only what was added.
  virtual void attribute_set(const Declaration& /*resource*/, const AttributeValue& /*attribute*/,
                             AttributeOrigin /*origin*/) {}
  /// Each `include`, `contain` and `require`, and not only the one that declared the class.
  virtual void class_included(const Declaration& /*included*/, const Declaration& /*by*/, Location /*location*/) {}
  /// The body of a class, a node or an instance of a defined type is about to run, and has run. A failure has no end.
  virtual void body_begins(const Declaration& /*resource*/) {}
  virtual void body_ends(const Declaration& /*resource*/) {}
  /// A virtual resource was made real, by a collector or by `realize`.
  virtual void realized(const Declaration& /*resource*/, Location /*location*/) {}
  /// The contents of a Sensitive value were given to a manifest or to Ruby, which may put them anywhere.
  virtual void secret_opened(const Value& /*contents*/) {}
  /// Code is about to ask Hiera for `key`. Returns where that search is to be explained, or null.
  virtual hiera::Explanation* lookup_begins(std::string_view /*key*/, Location /*location*/) { return nullptr; }
  /// The answer to a lookup that is being explained.
  virtual void lookup_ends(hiera::Explanation& /*explanation*/, const std::optional<Value>& /*found*/) {}
};

/// Null if nobody is listening to the compile of `resource`.
inline Provenance* provenance_of(const Declaration& resource) { return resource.scope->compiler().node().provenance; }

inline void tell_origin(const Declaration& resource, const AttributeValue& attribute, AttributeOrigin origin) {
  if (Provenance* provenance = provenance_of(resource)) provenance->attribute_set(resource, attribute, origin);
}

}  // namespace bunraku
