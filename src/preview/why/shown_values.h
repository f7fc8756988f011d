#pragma once

#include "compiler/resource_table.h"
#include "preview/secrecy.h"

namespace bunraku::preview {

/// Makes values into plain data that gives away none of a compile's Sensitive values.
class ShownValues {
 public:
  /// Both must outlive it.
  ShownValues(const ResourceTable& resources, const Array& opened_secrets);

  Value of(const Value& value) const;
  std::string of(std::string_view text) const { return secrecy_.conceal(text); }
  /// If so, the values that lost to it are secrets too.
  bool holds_secret(const Value& value) const;

 private:
  void collect(const Value& value);

  Secrecy secrecy_;
};

}  // namespace bunraku::preview
