#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/overrides.h"
#include "syntax/tree.h"

namespace bunraku {

class CollectorIndex;

/// The evaluated query of a collector.
struct Query {
  ast::Operator op = ast::Operator::Equal;  ///< Or NotEqual, And, Or.
  Symbol attribute;
  Value value;
  std::vector<Query> operands;  ///< Of And and Or.
};

/// A value that a query compares `tag` with, as the tag in lower case. Throws Error for a number.
std::string queried_tag(const Value& tag);

/// `Type <| query |> { overrides }`, or the same with `<<| |>>`, as a value.
class Collector final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  Collector(Scope& scope, Symbol type) : scope_(scope), type_(type) {}

  /// Realizes and overrides the resources that have come to match since the last call. False if there were none.
  bool collect(CollectorIndex& index);
  const std::vector<Declaration*>& collected() const { return collected_; }

  Kind kind() const override { return kKind; }
  std::string to_string() const override;

  Location location;
  bool exported = false;
  std::optional<Query> query;
  std::optional<Override> change;
  /// What stands before it in a chain of arrows, and takes its place if it collects nothing.
  mutable Array fallbacks;

 private:
  /// Declares what other nodes export, except what an earlier collector has.
  void import();

  Scope& scope_;
  Symbol type_;
  bool imported_ = false;
  std::vector<Declaration*> collected_;
  std::unordered_set<const Declaration*> taken_;
};

/// The collectors and `realize` calls of one compile, in the order in which they were met.
class Collectors {
 public:
  explicit Collectors(Compiler& compiler) : compiler_(compiler) {}
  ~Collectors();

  void add(Ref<Collector> collector);
  /// Sets the collector's `fallbacks` until the compile ends. Collectors can be each other's, and would never be freed.
  void set_fallbacks(const Value& collector, Array fallbacks);
  /// Each reference is to be realized once its resource is declared.
  void realize(Array references, Location location);
  /// Runs each collector and `realize` once. False if none found anything new.
  bool collect();
  /// Throws Error if something that `realize` named was never declared.
  void check_all_realized() const;

  /// The node that each resource which was collected from another came from.
  std::unordered_map<const Declaration*, std::string> exporters;

 private:
  struct Entry {
    Ref<Collector> collector;
    Array unrealized;
    Location location;
  };

  Compiler& compiler_;
  std::vector<Entry> entries_;
  Array with_fallbacks_;
};

}  // namespace bunraku
