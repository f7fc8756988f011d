#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/declaration.h"
#include "support/string_map.h"

namespace bunraku {

/// The resources declared so far, virtual ones too, in order and by every name that they go by.
class ResourceTable {
 public:
  /// Throws Error if its title, an alias or its key attributes are those of an earlier resource.
  Declaration& add(std::unique_ptr<Declaration> resource);
  /// Keeps a resource that has no name here, and that no search, collector or catalog will see.
  Declaration& add_detached(std::unique_ptr<Declaration> resource);
  /// Makes a resource such a one, and frees its names. What it contains stays, without a container.
  void detach(Declaration& resource);

  /// By title, alias or key attributes; null if there is none. `type` may be in any case.
  Declaration* find(std::string_view type, std::string_view title) const;
  /// The same for a reference, or for a string such as "File[/a]". Throws Error for any other value.
  Declaration* find(const Value& reference) const;
  /// The titles of one type, for suggestions.
  std::vector<std::string> titles(std::string_view type) const;

  /// These grow as resources are declared, so walk them by position while evaluating.
  const std::vector<std::unique_ptr<Declaration>>& all() const { return all_; }
  const std::vector<Declaration*>& of_type(Symbol type) { return by_type_[type].in_order; }

 private:
  struct OfType {
    std::vector<Declaration*> in_order;
    StringMap<Declaration*> by_name;
  };

  void check_room() const;
  Declaration& append(std::unique_ptr<Declaration> resource);
  void add_name(Declaration& resource, std::string name);

  std::vector<std::unique_ptr<Declaration>> all_;
  std::unordered_map<Symbol, OfType> by_type_;
};

/// The title under which a class is in the catalog: "Apache::Mod" for "::apache::mod".
std::string class_title(std::string_view name);

}  // namespace bunraku
