#pragma once

#include <string_view>
#include <vector>

#include "support/symbol_map.h"
#include "value/value.h"

namespace bunraku {

/// Tags in lower case, in the order in which they came. `a::b` brings `a` and `b` with it.
class TagSet {
 public:
  /// Throws Error if `tag` is not a valid tag.
  void add(std::string_view tag);
  /// Each value of an array, at any depth, and any other value as its `to_s`.
  void add(const Value& tags);
  /// For titles, which need not be valid tags.
  void add_if_valid(std::string_view tag);
  /// The same as `add`, and quicker for a name that many resources have.
  void add_type(Symbol name);
  void merge(const TagSet& other);

  /// `tag` is in lower case.
  bool contains(Symbol tag) const;
  std::vector<Symbol> list() const { return tags_; }

 private:
  void insert(std::string_view valid_tag);
  void keep(Symbol tag);

  std::vector<Symbol> tags_;
  /// Empty while a search is quick enough. An index for every resource would take four times the memory.
  SymbolMap<bool> index_;
};

}  // namespace bunraku
