#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/source.h"
#include "support/symbol.h"
#include "value/value.h"

namespace bunraku {

class Environment;
class Settings;

namespace hiera {

class Decryptor;
class Explanation;
class FileCache;
class Session;

/// Parsed configurations and data files, kept between compiles. Each compile checks a file once, when it first needs
/// it, and reads it again if it has changed.
class Cache {
 public:
  Cache();
  ~Cache();

  FileCache& files() { return *files_; }

 private:
  std::unique_ptr<FileCache> files_;
};

/// The variables of the scope that asks.
class Variables {
 public:
  /// `name` is as written after `$`: "x", "::x" or "a::b::x". Nothing if it is not set; never a warning.
  virtual std::optional<Value> variable(Symbol name) = 0;
  /// One entry of `$facts`, so that the others need not be resolved.
  virtual std::optional<Value> fact(std::string_view name) = 0;
  /// The nearest class that the scope is, or was declared in; empty for the main class.
  virtual std::string_view calling_class() = 0;

 protected:
  ~Variables() = default;
};

/// Runs Puppet code on behalf of the scope that asks.
class FunctionCaller {
 public:
  /// The Type that a function is declared to return, or undef. Nothing if there is no function of that name.
  virtual std::optional<Value> result_type(std::string_view function) = 0;
  /// Calls a function written in Ruby, in Puppet or natively.
  virtual Value call_function(std::string_view name, std::span<const Value> arguments) = 0;
  /// The type that an expression such as "Array[Stdlib::Port]" names.
  virtual Value resolve_type(std::string_view expression) = 0;

 protected:
  ~FunctionCaller() = default;
};

/// The scope that asks for a key, and its functions.
class Caller : public Variables, public FunctionCaller {
 protected:
  ~Caller() = default;
};

/// How to search, beyond the key.
struct Request {
  /// A strategy's name, or a hash with `strategy` and its options. Undef leaves the choice to `lookup_options`.
  Value merge;
  /// Hashes or undef. Interpolation reads these before and after the scope's variables.
  Value overrides;
  Value defaults;
  /// Set for `hiera()` and the like, which have rules of their own.
  bool classic = false;
  /// For `hiera()` and the like: a level, or an array of them, to search before a version 3 hierarchy.
  Value extra_levels;
  /// Receives every step, if given.
  Explanation* explanation = nullptr;
};

/// One compile's view of the three layers of data. What it is built from must outlive it. Values that it returns share
/// no container with the cache. Nothing means not found; undef may be found.
class Lookup {
 public:
  Lookup(Cache& cache, const Settings& settings, const Environment& environment);
  ~Lookup();

  /// Makes `value` the answer for `key`, above all three layers. It is not interpolated, and is merged with theirs only
  /// by a lookup that asks for a merge itself. `location` is for explanations.
  void give_key(std::string_view key, Value value, Location location);
  /// The automatic lookup of "class::parameter".
  std::optional<Value> class_parameter(std::string_view key, Caller& caller);
  /// `key` may be dotted.
  std::optional<Value> find(std::string_view key, Caller& caller, const Request& request);
  /// Puppet 3's `extlookup`. `first_file` may be empty.
  std::optional<Value> extlookup(std::string_view key, std::string_view first_file, Caller& caller);
  /// Warns once for each `key`, unless the settings silence Hiera's deprecations.
  void deprecate(std::string_view key, std::string message);
  /// Every eyaml value of the compile passes through it.
  Decryptor& decryptor();

 private:
  std::unique_ptr<Session> session_;
};

}  // namespace hiera
}  // namespace bunraku
