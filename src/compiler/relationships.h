#pragma once

#include <vector>

#include "support/source.h"
#include "value/value.h"

namespace bunraku {

class Declaration;
class ResourceTable;

/// The arrows of one compile. They take effect at its end, when every resource is known.
class Relationships {
 public:
  /// Each side holds references and Collectors.
  struct Arrow {
    Array first;
    Array second;
    bool notifies = false;
    Location location;
  };

  void add(Arrow arrow) { arrows_.push_back(std::move(arrow)); }
  /// Turns each arrow into a `before` or `notify` of its first side. Throws Error for a resource that is missing.
  void apply(const ResourceTable& resources) const;

 private:
  std::vector<Arrow> arrows_;
};

/// Throws Error if `require`, `before`, `subscribe` or `notify` names a resource that is not declared.
void check_relationship_parameters(const Declaration& resource, const ResourceTable& resources);

}  // namespace bunraku
