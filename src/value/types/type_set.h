#pragma once

#include "value/object.h"

namespace bunraku {

/// `type Name = TypeSet[{...}]`: types that are defined together, and then known as `Name::Member`.
class TypeSet final : public Type {
 public:
  /// In the hash that `definition` gives, each of `types` is a type, and each of `references` has the set that it
  /// names under the key `type_set`.
  TypeSet(std::string name, Ref<const LazyDefinition> definition);

  std::string_view name() const override { return name_; }
  const Type& resolved() const override;
  /// A member by its short name, in any case, or `Reference::Member`. Null if there is none.
  TypeRef find(std::string_view name) const;
  /// The definition, as Puppet prints it.
  Hash to_hash() const;

 private:
  std::string name_;
  mutable Ref<const LazyDefinition> definition_;
  mutable Hash contents_;
};

}  // namespace bunraku
