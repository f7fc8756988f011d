#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hiera/search.h"
#include "support/function_ref.h"
#include "support/non_copyable.h"

namespace bunraku::hiera {

/// Thrown by a context's `not_found` and caught by the lookup that called the backend. It is no Error and no
/// std::exception: whatever lies between must let it through, as it does Puppet's `break`.
struct NotFound {};

/// The block given to a method of a context.
struct ContextBlock {
  FunctionRef<Value(std::span<const Value>)> call;
  /// How many parameters it declares: `cached_entries` passes a key and a value to two, and a pair to one.
  int parameters = 1;
};

/// What lasts from one call of a source's backend to the next.
struct BackendMemory : Cell {
  Value options;
  std::string module;  ///< Empty outside a module's layer.
  Hash cache;
  size_t method_calls = 0;  ///< Of its contexts.
  /// Those that it has asked `cached_file_data` for while a lookup was explained, the latest first.
  std::vector<std::string> files;
};

/// `Puppet::LookupContext`: the last argument of every backend function. Recognise one with `from`.
class LookupContext final : public Rich {
 public:
  static constexpr Kind kKind = Kind::Runtime;
  static constexpr std::string_view kTypeName = "Puppet::LookupContext";

  LookupContext(const Search& search, Ref<BackendMemory> memory) : search_(&search), memory_(std::move(memory)) {}
  /// Null unless `value` is a context.
  static const LookupContext* from(const Value& value) {
    return value.is(kKind) ? dynamic_cast<const LookupContext*>(&value.as_rich()) : nullptr;
  }

  /// not_found, explain, interpolate, cache, cache_all, cache_has_key, cached_value, cached_entries,
  /// cached_file_data, environment_name and module_name.
  static bool has_method(std::string_view name);
  /// Checks the arguments and runs a method. `block` is null if none was given. Throws Error, or NotFound.
  /// Cached values may be of any kind, Ruby objects too. All are dropped when the compile ends, but for what Ruby has
  /// made of a file in an environment that has an `environment_timeout`.
  Value call_method(std::string_view name, std::span<const Value> arguments, const ContextBlock* block) const;
  /// Throws Error once the call has returned: a backend may have kept its context.
  const Search& search() const;
  BackendMemory& memory() const { return *memory_; }
  void expire() { search_ = nullptr; }

  /// Whether a function that has these arguments was called by the lookup itself, and not by another function.
  bool is_direct(std::span<const Value> arguments) const { return arguments.data() == arguments_; }
  /// `not_found`, for a function that has returned. The lookup ignores the result of a direct call, which spares it an
  /// exception for each miss; any other call throws NotFound.
  void report_miss(std::span<const Value> arguments) const;

  Kind kind() const override { return kKind; }
  std::string to_string() const override { return class_name(); }
  std::string class_name() const override { return std::string(kTypeName); }

 private:
  friend class BackendCall;

  const Search* search_;
  Ref<BackendMemory> memory_;
  const Value* arguments_ = nullptr;
  mutable bool missed_ = false;
};

/// While it lives its context works, and lookups that the backend makes continue `search`.
class BackendCall : NonCopyable {
 public:
  BackendCall(const Search& search, Ref<BackendMemory> memory);
  ~BackendCall();

  Value context() const { return context_; }
  /// Nothing if the function finds nothing.
  std::optional<Value> run(std::string_view function, std::span<const Value> arguments) const;

 private:
  Lookup& lookup_;
  const Search* outer_;
  Ref<LookupContext> context_;
};

}  // namespace bunraku::hiera
