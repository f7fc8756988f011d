#pragma once

#include <optional>
#include <vector>

#include "support/string_map.h"
#include "support/symbol_map.h"

namespace bunraku {

class Declaration;
class ResourceTable;
struct Query;

/// Narrows down what each of many collectors must look at, so that their cost is not the product of collectors and
/// resources. It holds for one round of collecting, in which no code runs: only collectors change resources.
class CollectorIndex {
 public:
  explicit CollectorIndex(ResourceTable& resources) : resources_(resources) {}

  /// Every resource of the type that may satisfy the query, in order. Nothing if all must be looked at.
  std::optional<std::vector<Declaration*>> candidates(Symbol type, const Query& query);
  /// A collector has set this attribute of the resource.
  void note_change(Declaration& resource, Symbol attribute);

 private:
  /// The resources of one type, by the string in one attribute in lower case.
  struct ByString {
    int times_asked = 0;
    size_t covered = 0;
    StringMap<std::vector<Declaration*>> holders;
    /// Those that hold a pattern or a type, which may match any string.
    std::vector<Declaration*> wild;

    void add(Declaration& resource, Symbol attribute);
  };

  bool add_candidates(std::vector<Declaration*>& found, Symbol type, const Query& query);
  bool add_holders(std::vector<Declaration*>& found, Symbol type, const Query& query);

  ResourceTable& resources_;
  SymbolMap<SymbolMap<ByString>> by_attribute_and_type_;
};

}  // namespace bunraku
