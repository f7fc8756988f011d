#include "compiler/collector_index.h"

#include <algorithm>

#include "compiler/collectors.h"
#include "compiler/names.h"
#include "compiler/resource_table.h"
#include "compiler/scope.h"
#include "support/unicode.h"

namespace bunraku {
namespace {

/// Building an index costs about as much as this many collectors that look at everything.
constexpr int kScansBeforeIndexing = 8;

}  // namespace

void CollectorIndex::ByString::add(Declaration& resource, Symbol attribute) {
  if (attribute == names().title) {
    holders[unicode::downcase(resource.title())].push_back(&resource);
  } else if (attribute == names().tag) {
    for (const Declaration* holder = &resource;; holder = &holder->scope->resource()) {
      for (const Symbol tag : holder->tags.list()) holders[tag.str()].push_back(&resource);
      if (holder == &holder->scope->resource()) break;
    }
  } else {
    for (const Value& value : flatten(resource.get(attribute))) {
      if (value.is_string()) holders[unicode::downcase(value.as_string())].push_back(&resource);
      if (value.is_rich() || value.is_default()) wild.push_back(&resource);
    }
  }
}

std::optional<std::vector<Declaration*>> CollectorIndex::candidates(Symbol type, const Query& query) {
  std::vector<Declaration*> found;
  if (!add_candidates(found, type, query)) return std::nullopt;
  std::ranges::sort(found, {}, &Declaration::position);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void CollectorIndex::note_change(Declaration& resource, Symbol attribute) {
  if (attribute == names().tag && resource.definition() != nullptr) {
    // What it contains, of any type, now has the tag too.
    by_attribute_and_type_.erase(attribute);
  } else if (SymbolMap<ByString>* by_type = by_attribute_and_type_.find(attribute)) {
    ByString* index = by_type->find(resource.type());
    if (index != nullptr && index->covered > 0) index->add(resource, attribute);
  }
}

bool CollectorIndex::add_candidates(std::vector<Declaration*>& found, Symbol type, const Query& query) {
  if (query.op == ast::Operator::Equal) return add_holders(found, type, query);
  if (query.op == ast::Operator::Or) {
    return std::ranges::all_of(query.operands,
                               [&](const Query& either) { return add_candidates(found, type, either); });
  }
  std::optional<std::vector<Declaration*>> fewest;
  for (const Query& operand : query.operands) {
    std::vector<Declaration*> some;
    if (add_candidates(some, type, operand) && (!fewest || some.size() < fewest->size())) fewest = std::move(some);
  }
  if (fewest) found.insert(found.end(), fewest->begin(), fewest->end());
  return fewest.has_value();
}

bool CollectorIndex::add_holders(std::vector<Declaration*>& found, Symbol type, const Query& query) {
  if (!query.value.is_string()) return false;
  ByString& index = by_attribute_and_type_[query.attribute][type];
  if (++index.times_asked <= kScansBeforeIndexing) return false;
  for (const auto& all = resources_.of_type(type); index.covered < all.size(); ++index.covered) {
    // The first resource of all is Stage[main], which no collector sees.
    if (all[index.covered]->position != 0) index.add(*all[index.covered], query.attribute);
  }
  if (const auto holders = index.holders.find(unicode::downcase(query.value.as_string()));
      holders != index.holders.end()) {
    found.insert(found.end(), holders->second.begin(), holders->second.end());
  }
  found.insert(found.end(), index.wild.begin(), index.wild.end());
  return true;
}

}  // namespace bunraku
