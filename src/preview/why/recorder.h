#pragma once

#include <deque>
#include <unordered_map>

#include "compiler/provenance.h"
#include "hiera/explanation.h"
#include "hiera/observer.h"
#include "support/text.h"

namespace bunraku::preview {

/// All that one compile tells of where things come from.
struct Recorder final : Provenance, hiera::Observer {
  struct History {
    std::vector<std::pair<AttributeValue, AttributeOrigin>> assignments;
    std::vector<std::pair<const Declaration*, Location>> inclusions;
    std::optional<Location> realized;
  };
  /// One run of a body, and the positions of the resources that were declared meanwhile.
  struct Body {
    const Declaration* resource;
    size_t first;
    size_t end = SIZE_MAX;
  };
  struct Lookup {
    Location location;  ///< Unknown for a class's parameter.
    std::optional<Value> found;
    hiera::Explanation explanation;
  };

  void attribute_set(const Declaration& resource, const AttributeValue& attribute, AttributeOrigin origin) override {
    // An arrow adds to an array in place, and the record is of what was written.
    histories[&resource].assignments.emplace_back(attribute, origin).first.value = attribute.value.fresh_copy();
  }
  void class_included(const Declaration& included, const Declaration& by, Location location) override {
    const bool by_top = &by == &by.scope->compiler().top_scope().resource();
    histories[&included].inclusions.emplace_back(by_top && !running.empty() ? bodies[running.back()].resource : &by,
                                                 location);
  }
  void body_begins(const Declaration& resource) override {
    running.push_back(bodies.size());
    bodies.push_back({&resource, resource.scope->compiler().resources().all().size()});
  }
  void body_ends(const Declaration& resource) override {
    // Ruby may have rescued the failure of a body within this one.
    for (bool found = false; !found; running.pop_back()) {
      Body& body = bodies[running.back()];
      body.end = resource.scope->compiler().resources().all().size();
      found = body.resource == &resource;
    }
  }
  /// What `resource` was declared by. A function declares in the top scope, whichever body has called it.
  const Declaration& declarer_of(const Declaration& resource) const {
    for (auto body = bodies.rbegin(); resource.scope->is_top() && body != bodies.rend(); ++body) {
      if (body->first <= resource.position && resource.position < body->end) return *body->resource;
    }
    return resource.scope->resource();
  }
  void realized(const Declaration& resource, Location location) override { histories[&resource].realized = location; }
  void secret_opened(const Value& contents) override { opened_secrets.push_back(contents); }

  hiera::Explanation* lookup_begins(std::string_view key, Location location) override {
    keys.emplace_back(key);
    Lookup& lookup = lookups[keys.back()].emplace_back();
    lookup.location = location;
    if (is_asked_about(key)) lookup.explanation.ask_hidden_backends();
    by_explanation[&lookup.explanation] = &lookup;
    return &lookup.explanation;
  }
  void lookup_ends(hiera::Explanation& explanation, const std::optional<Value>& found) override {
    by_explanation.at(&explanation)->found = found;
  }
  void key_sought(std::string_view root, std::string_view for_key) override {
    if (root == subject && !contains(sought_for, for_key)) sought_for.emplace_back(for_key);
  }
  bool is_asked_about(std::string_view key) const {
    return key == subject || key.substr(0, key.rfind("::")) == subject;
  }

  std::string subject;  ///< The key or the class that the question is about, if it may be about one.
  /// The keys whose values lead to the subject, and an empty one if code looks it up.
  std::vector<std::string> sought_for;
  std::vector<Body> bodies;
  std::vector<size_t> running;  ///< Positions in `bodies`, the innermost last.
  std::unordered_map<const Declaration*, History> histories;
  std::vector<std::string> keys;  ///< In the order in which they were asked for.
  StringMap<std::deque<Lookup>> lookups;
  std::unordered_map<const hiera::Explanation*, Lookup*> by_explanation;
  Array opened_secrets;
};

}  // namespace bunraku::preview
