#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/provenance.h"
#include "hiera/explanation.h"

namespace bunraku::preview {

/// All that one compile tells of where things come from.
class Recorder final : public Provenance {
 public:
  struct Assignment {
    AttributeValue attribute;
    AttributeOrigin origin;
  };
  struct Inclusion {
    const Declaration* by;
    Location location;
  };
  struct History {
    std::vector<Assignment> assignments;
    std::vector<Inclusion> inclusions;
    std::optional<Location> realized;
  };
  struct Lookup {
    std::string key;
    Location location;  ///< Unknown for a class's parameter.
    std::optional<Value> found;
    hiera::Explanation explanation;
  };

  const History& history_of(const Declaration& resource) { return histories_[&resource]; }
  std::vector<const Lookup*> lookups_of(std::string_view key) const;
  /// Every key that was asked for.
  std::vector<std::string> keys() const;
  const Array& opened_secrets() const { return secrets_; }

 private:
  void attribute_set(const Declaration& resource, const AttributeValue& attribute, AttributeOrigin origin) override;
  void class_included(const Declaration& included, const Declaration& by, Location location) override;
  void realized(const Declaration& resource, Location location) override;
  void secret_opened(const Value& contents) override { secrets_.push_back(contents); }
  hiera::Explanation* lookup_begins(std::string_view key, Location location) override;
  void lookup_ends(hiera::Explanation& explanation, const std::optional<Value>& found) override;

  std::unordered_map<const Declaration*, History> histories_;
  std::deque<Lookup> lookups_;
  Array secrets_;
};

}  // namespace bunraku::preview
