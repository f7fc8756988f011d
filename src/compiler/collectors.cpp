#include "compiler/collectors.h"

#include <algorithm>

#include "compiler/collector_index.h"
#include "compiler/compiler.h"
#include "compiler/evaluation/matching.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "support/unicode.h"
#include "value/compare.h"
#include "value/display.h"

namespace bunraku {
namespace {

bool satisfies(const Declaration& resource, const Query& query, Scope& scope) {
  const auto holds = [&](const Query& operand) { return satisfies(resource, operand, scope); };
  if (query.op == ast::Operator::And) return std::ranges::all_of(query.operands, holds);
  if (query.op == ast::Operator::Or) return std::ranges::any_of(query.operands, holds);

  const Value actual =
      query.attribute == names().title ? Value::string(resource.title()) : resource.get(query.attribute);
  if (query.op == ast::Operator::NotEqual) return !puppet_equals(actual, query.value);
  if (query.attribute != names().tag)
    return actual.is_array() ? is_in(query.value, actual, scope) : puppet_equals(actual, query.value);
  const auto has_tag = [&](const Value& tag) { return resource.has_tag(Symbol(queried_tag(tag))); };
  return query.value.is_array() ? std::ranges::any_of(query.value.as_array(), has_tag) : has_tag(query.value);
}

/// In Puppet a collector's overrides bring along the resource defaults of the collector's own scope.
Override with_defaults(Override change, Scope& scope, Symbol type) {
  SymbolMap<const AttributeValue*> defaults = scope.defaults(type);
  for (const AttributeValue& attribute : change.attributes) defaults.erase(attribute.name);
  for (const auto& entry : defaults) change.attributes.push_back(*entry.value);
  return change;
}

void make_real(Declaration& resource, Location location) {
  Provenance* provenance = provenance_of(resource);
  if (provenance != nullptr && resource.is_virtual) provenance->realized(resource, location);
  resource.is_virtual = false;
}

}  // namespace

std::string queried_tag(const Value& tag) {
  if (tag.is_number()) throw Error("bad-query", "a tag cannot be a number");
  return unicode::downcase(ruby_to_s(tag));
}

std::string Collector::to_string() const {
  return fmt::format("{}-Collector[{}]", exported ? "Exported" : "Catalog", type_);
}

bool Collector::collect(CollectorIndex& index) {
  const auto likely = query ? index.candidates(type_, *query) : std::nullopt;
  const size_t known = collected_.size();
  for (Declaration* resource : likely ? *likely : scope_.compiler().resources().of_type(type_)) {
    // The first resource of all is Stage[main], which no collector sees.
    if (resource->position == 0 || (exported && !resource->exported)) continue;
    if ((query && !satisfies(*resource, *query, scope_)) || !taken_.insert(resource).second) continue;
    make_real(*resource, location);
    collected_.push_back(resource);
  }
  if (exported && !std::exchange(imported_, true)) import();
  if (collected_.size() == known) return false;
  if (!change) return true;
  const Override whole = with_defaults(*change, scope_, type_);
  for (size_t i = known; i < collected_.size(); ++i) {
    scope_.compiler().overrides().apply_for_collector(*collected_[i], whole);
    for (const AttributeValue& attribute : whole.attributes) index.note_change(*collected_[i], attribute.name);
  }
  return true;
}

Collectors::~Collectors() {
  for (const Value& collector : with_fallbacks_) collector.as<Collector>().fallbacks.clear();
}

void Collectors::set_fallbacks(const Value& collector, Array fallbacks) {
  with_fallbacks_.emplace_back(collector).as<Collector>().fallbacks = std::move(fallbacks);
}

void Collectors::add(Ref<Collector> collector) { entries_.push_back({.collector = std::move(collector)}); }

void Collectors::realize(Array references, Location location) {
  entries_.push_back({.unrealized = std::move(references), .location = location});
}

bool Collectors::collect() {
  bool found = false;
  CollectorIndex index(compiler_.resources());
  for (Entry& entry : entries_) {
    const auto realize_one = [&](const Value& reference) {
      Declaration* resource = compiler_.resources().find(reference);
      if (resource != nullptr) make_real(*resource, entry.location);
      return resource != nullptr;
    };
    try {
      if (entry.collector ? entry.collector->collect(index) : std::erase_if(entry.unrealized, realize_one) > 0)
        found = true;
    } catch (Error& error) {
      error.at(entry.location);
      throw;
    }
  }
  return found;
}

void Collectors::check_all_realized() const {
  for (const Entry& entry : entries_) {
    if (entry.unrealized.empty()) continue;
    throw Error("realize-without-resource", "Failed to realize virtual resources {}",
                join(strings_of(entry.unrealized, ruby_to_s), ", "))
        .at(entry.location);
  }
}

}  // namespace bunraku
