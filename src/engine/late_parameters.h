#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "support/error.h"

namespace bunraku::engine {

class Resource;

/// Whether there is a Deferred anywhere in a value.
bool holds_deferred(const Value& value);

/// A late value that something read, and that could not be resolved or was not valid.
struct UnresolvedValue {
  Resource* owner;
  Symbol attribute;
  Error error;
};

/// The parameters of one resource whose Deferred values nothing has read yet, under `--no-preprocess_deferred`.
///
/// A call that succeeds is never repeated. One that fails is tried again only after the run has changed the machine,
/// since an earlier resource may make what the function needs.
class LateParameters {
 public:
  LateParameters(Resource& owner, std::vector<CatalogParameter> parameters);

  bool empty() const { return entries_.empty(); }
  bool contains(std::string_view name) const;
  std::vector<Symbol> names() const;

  /// Makes the call and gives the owner its result, if `name` is still late. Throws as `fail` does.
  void resolve(std::string_view name);
  void discard(std::string_view name);
  /// Tells the run that `name` has no usable value, and throws the Error "deferred-unresolved".
  [[noreturn]] void fail(Symbol name, const Error& cause) const;

 private:
  struct Entry {
    Symbol name;
    Value call;
    std::optional<Error> failure;
    /// The run's `change_count` up to which `failure` stands.
    uint64_t failed_until = 0;
  };

  Entry* find(std::string_view name);
  Value call(Symbol name);

  Resource& owner_;
  std::vector<Entry> entries_;
};

}  // namespace bunraku::engine
