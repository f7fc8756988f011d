#include "engine/late_parameters.h"

#include <algorithm>

#include "engine/run.h"
#include "support/ranges.h"
#include "value/nested.h"
#include "value/object.h"
#include "value/sensitive.h"

namespace bunraku::engine {

bool holds_deferred(const Value& value) {
  return any_nested(value, [](const Value& part) {
    const auto* secret = part.get_if<Sensitive>();
    return secret != nullptr ? holds_deferred(secret->unwrap()) : as_deferred(part) != nullptr;
  });
}

LateParameters::LateParameters(Resource& owner, std::vector<CatalogParameter> parameters) : owner_(owner) {
  for (auto& [name, value] : parameters) entries_.push_back({.name = name, .call = std::move(value)});
}

bool LateParameters::contains(std::string_view name) const {
  return std::ranges::count(entries_, name, [](const Entry& entry) { return entry.name.view(); }) > 0;
}

LateParameters::Entry* LateParameters::find(std::string_view name) {
  return find_where(entries_, [&](const Entry& entry) { return entry.name == name; });
}

std::vector<Symbol> LateParameters::names() const { return vector_of<Symbol>(entries_, &Entry::name); }

void LateParameters::discard(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; });
}

void LateParameters::resolve(std::string_view name) {
  const Entry* entry = find(name);
  if (entry == nullptr) return;
  const Symbol attribute = entry->name;
  if (entry->failure && owner_.run().change_count() <= entry->failed_until) fail(attribute, *entry->failure);
  Value value = call(attribute);
  try {
    owner_.take_late_value(attribute, std::move(value));
  } catch (const Error& error) {
    entries_.push_back({.name = attribute, .failure = error, .failed_until = UINT64_MAX});
    fail(attribute, error);
  }
}

Value LateParameters::call(Symbol name) {
  const auto note_failure = [&](const Error& error) {
    // A function in Ruby can reach the catalog, and so change the entries.
    if (Entry* entry = find(name)) {
      entry->failure = error;
      entry->failed_until = owner_.run().change_count();
    }
  };
  const Value deferred = find(name)->call;
  note_failure(Error("deferred-circular", "its function reads the very value that it is to give"));
  try {
    return owner_.run().resolve_deferred(deferred);
  } catch (const Error& error) {
    note_failure(error);
    fail(name, error);
  }
}

void LateParameters::fail(Symbol name, const Error& cause) const {
  Error error(errors::kDeferredUnresolved, "cannot use the Deferred value for '{}' of {}: {}", name.view(),
              owner_.reference(), owner_.redact(cause.message()));
  error.at(cause.location()).at(owner_.location());
  owner_.run().note_unresolved({&owner_, name, error});
  throw std::move(error);
}

}  // namespace bunraku::engine
