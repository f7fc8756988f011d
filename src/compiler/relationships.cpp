#include "compiler/relationships.h"

#include <unordered_map>

#include "catalog/schema.h"
#include "compiler/collectors.h"
#include "compiler/names.h"
#include "compiler/provenance.h"
#include "compiler/resource_table.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "value/display.h"
#include "value/type.h"

namespace bunraku {
namespace {

struct ArrowEnd {
  Declaration* resource;  ///< Null if it is not declared.
  Value text;             ///< The reference as it was written.
};

void add_arrow_ends(std::vector<ArrowEnd>& ends, const Value& operand, bool leads, const ResourceTable& resources) {
  const Collector* collector = operand.get_if<Collector>();
  if (collector == nullptr) {
    const Value text = Value::string(ruby_to_s(to_attribute_value(operand)));
    ends.push_back({operand.as<Type>().is_reference() ? resources.find(operand) : nullptr, text});
    return;
  }
  for (Declaration* resource : collector->collected()) ends.push_back({resource, Value::string(resource->reference())});
  if (!leads || !collector->collected().empty()) return;
  check_stack();
  for (const Value& fallback : collector->fallbacks) {
    if (fallback.identity() != collector) add_arrow_ends(ends, fallback, leads, resources);
  }
}

Error resource_not_found(std::string_view reference, std::string_view use, const ResourceTable& resources) {
  Error error("missing-dependency", "Could not find resource '{}' {}", reference, use);
  if (const auto parts = parse_reference_text(reference)) error.suggest(parts->title, resources.titles(parts->type));
  return error;
}

/// Appends to `before` and `notify`, in time that grows with the number of additions.
///
/// Puppet appends in place, so an array that several resources got from one declaration or default grows for all.
class RelationshipLists {
 public:
  void append(Declaration& resource, Symbol parameter, const Value& reference) {
    if (const Value current = resource.get(parameter); !current.is_array() || current.frozen()) {
      resource.set(parameter, Value::array(current.is_undef() ? Array() : flatten(current)));
    }
    const Value& list = resource.get(parameter);
    const auto [entry, is_new] = lists_.try_emplace(list.identity());
    if (is_new) entry->second = {list, list.as_array()};
    entry->second.items.push_back(reference);
  }

  void commit() {
    for (auto& entry : lists_) entry.second.list.overwrite(Value::array(std::move(entry.second.items)));
  }

 private:
  struct Growing {
    Value list;
    Array items;
  };
  std::unordered_map<const Cell*, Growing> lists_;
};

void join_ends(const ArrowEnd& first, const ArrowEnd& second, const Relationships::Arrow& arrow,
               const ResourceTable& resources, RelationshipLists& lists) {
  if (first.resource == nullptr) {
    throw resource_not_found(first.text.as_string(), fmt::format("for relationship on '{}'", second.text.as_string()),
                             resources)
        .at(arrow.location);
  }
  if (second.resource == nullptr) {
    throw resource_not_found(second.text.as_string(), fmt::format("for relationship from '{}'", first.text.as_string()),
                             resources)
        .at(arrow.location);
  }
  const Symbol parameter = arrow.notifies ? names().notify : names().before;
  tell_origin(*first.resource, {.name = parameter, .value = second.text, .location = arrow.location, .appends = true},
              AttributeOrigin::Arrow);
  lists.append(*first.resource, parameter, second.text);
}

}  // namespace

void Relationships::apply(const ResourceTable& resources) const {
  RelationshipLists lists;
  for (const Arrow& arrow : arrows_) {
    std::vector<ArrowEnd> firsts;
    std::vector<ArrowEnd> seconds;
    for (const Value& operand : arrow.first) add_arrow_ends(firsts, operand, true, resources);
    for (const Value& operand : arrow.second) add_arrow_ends(seconds, operand, false, resources);
    for (const ArrowEnd& first : firsts) {
      for (const ArrowEnd& second : seconds) join_ends(first, second, arrow, resources, lists);
    }
  }
  lists.commit();
}

void check_relationship_parameters(const Declaration& resource, const ResourceTable& resources) {
  for (const auto& [name, attribute] : resource.attributes()) {
    if (!is_relationship_parameter(name)) continue;
    try {
      for (const Value& reference : flatten(attribute.value)) {
        if (reference.is_undef() || resources.find(reference) != nullptr) continue;
        throw resource_not_found(ruby_to_s(reference),
                                 fmt::format("in parameter '{}' of {}", name, resource.reference()), resources);
      }
    } catch (Error& error) {
      error.at(attribute.location).at(resource.cause);
      throw;
    }
  }
}

}  // namespace bunraku
