#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "support/symbol.h"
#include "value/value.h"

namespace bunraku::hiera {

class Explanation;
class Lookup;

/// The scope that asks for a key: its variables, and the functions that run on its behalf.
class Caller {
 public:
  /// `name` is as written after `$`: "x", "::x" or "a::b::x". Nothing if it is not set; never a warning.
  virtual std::optional<Value> variable(Symbol name) = 0;
  /// One entry of `$facts`, so that the others need not be resolved.
  virtual std::optional<Value> fact(std::string_view name) = 0;
  /// The nearest class that the scope is, or was declared in; empty for the main class.
  virtual std::string_view calling_class() = 0;

  /// The Type that a function is declared to return, or undef. Nothing if there is no function of that name.
  virtual std::optional<Value> result_type(std::string_view function) = 0;
  /// Calls a function written in Ruby, in Puppet or natively.
  virtual Value call_function(std::string_view name, std::span<const Value> arguments) = 0;
  /// The type that an expression such as "Array[Stdlib::Port]" names.
  virtual Value resolve_type(std::string_view expression) = 0;

 protected:
  ~Caller() = default;
};

/// One lookup in progress, and what it passes on to the lookups that its values lead to.
struct Search {
  Lookup& lookup;
  Caller& caller;
  /// Hashes or undef. Interpolation reads these before and after the scope's variables.
  Value overrides;
  Value defaults;
  /// Started by `hiera()` or the like, perhaps with levels to search first.
  bool classic = false;
  Value extra_levels;
  bool global_only = false;
  /// In a version 3 layer, where variables read as they did in Hiera 3.
  bool version3 = false;
  Explanation* explanation = nullptr;
};

}  // namespace bunraku::hiera
