#pragma once

#include <functional>

#include "value/type.h"

namespace bunraku {

/// `type Name = ...`. The definition is evaluated on first need, so it may mention the alias itself.
class AliasType final : public Type {
 public:
  using Definition = std::function<TypeRef()>;

  AliasType(std::string name, Definition definition);

  std::string_view name() const override { return name_; }
  const Type& resolved() const override;
  /// The right-hand side, which may be another alias. Null only while the definition is being evaluated.
  const Type* target() const;

 private:
  void evaluate() const;

  std::string name_;
  mutable Definition definition_;
  mutable TypeRef target_;
  mutable bool evaluating_ = false;
};

}  // namespace bunraku
