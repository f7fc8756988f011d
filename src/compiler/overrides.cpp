#include "compiler/overrides.h"

#include <algorithm>

#include "compiler/compiler.h"
#include "compiler/provenance.h"
#include "support/error.h"
#include "support/text.h"
#include "value/compare.h"

namespace bunraku {
namespace {

/// Whether any default in force where the resource was declared has this value.
bool is_a_default(const Declaration& resource, const AttributeValue& attribute) {
  bool found = false;
  resource.scope->each_default(resource.type(), [&](const AttributeValue& other) {
    found = found || (other.name == attribute.name && ruby_equals(other.value, attribute.value));
  });
  return found;
}

}  // namespace

void Overrides::add(const Type& reference, Override change) {
  const Symbol type = compiler_.loader().require_resource_type(reference.resource_type()).name;
  const std::string_view title = reference.title().as_string();
  if (Declaration* resource = compiler_.resources().find(type, title)) {
    apply(*resource, change, AttributeOrigin::Override);
  } else {
    waiting_[fmt::format("{}[{}]", type, title)].push_back(std::move(change));
  }
}

void Overrides::apply_for_collector(Declaration& resource, const Override& change) {
  collecting_sources_.insert(change.source);
  apply(resource, change, AttributeOrigin::Collector);
}

void Overrides::apply_waiting(Declaration& resource) {
  if (waiting_.empty() || resource.detached) return;
  const auto entry = waiting_.extract(resource.reference());
  if (entry.empty()) return;
  for (const Override& change : entry.mapped()) apply(resource, change, AttributeOrigin::Override);
}

void Overrides::check_none_waits() const {
  if (waiting_.empty()) return;
  std::vector<std::string> references;
  for (const auto& entry : waiting_) references.push_back(entry.first);
  std::sort(references.begin(), references.end());
  throw Error("override-without-resource", "Could not find resource(s) {} for overriding", join(references, ", "))
      .at(waiting_.at(references.front()).front().location);
}

bool Overrides::outranks(const Definition* source, const Definition* other) const {
  while (!collecting_sources_.contains(source)) {
    if (source->parent.empty()) return false;
    source = &compiler_.loader().require_class(source->parent);
    if (source == other) return true;
  }
  return true;
}

void Overrides::apply(Declaration& resource, const Override& change, AttributeOrigin origin) {
  if (change.source != resource.source && !outranks(change.source, resource.source)) {
    throw Error("override-not-allowed", "only the class that declares {}, or one that inherits it, can override it",
                resource.reference())
        .at(change.location)
        .note("it is declared here", resource.cause)
        .note(fmt::format("a collector can override from anywhere: {} <| title == '{}' |> {{ ... }}", resource.type(),
                          resource.title()));
  }
  if (resource.evaluated) {
    compiler_.complain(Error("override-too-late",
                             "{} has already been evaluated, so its body does not see this override",
                             resource.reference())
                           .at(change.location)
                           .note("it is declared here", resource.cause));
  }
  for (const AttributeValue& attribute : change.attributes) apply_attribute(resource, attribute, origin);
  resource.checked = false;
}

void Overrides::apply_attribute(Declaration& resource, AttributeValue attribute, AttributeOrigin origin) const {
  const AttributeValue* current = resource.attributes().find(attribute.name);
  if (current != nullptr) {
    // Puppet cannot tell such a value from a default that a collector carries, and leaves the resource alone.
    if (is_a_default(resource, attribute)) return;
    if (!outranks(attribute.source, current->source) &&
        !(attribute.source == current->source && is_a_default(resource, *current))) {
      throw Error("parameter-already-set", "Parameter '{}' is already set on {}; cannot redefine", attribute.name,
                  resource.reference())
          .at(attribute.location)
          .note("it was set here", current->location);
    }
  }
  tell_origin(resource, attribute, origin);
  if (current != nullptr && attribute.appends)
    attribute.value = Value::array(flatten(Value::array({current->value, attribute.value})));
  resource.set(std::move(attribute));
}

}  // namespace bunraku
