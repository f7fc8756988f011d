#pragma once

#include <span>
#include <string_view>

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
  /// Cached values may be of any kind, Ruby objects too; all are dropped when the compile ends.
  Value call_method(std::string_view name, std::span<const Value> arguments, const ContextBlock* block) const;
  /// Throws Error once the call has returned: a backend may have kept its context.
  const Search& search() const;
  BackendMemory& memory() const { return *memory_; }
  void expire() { search_ = nullptr; }

  Kind kind() const override { return kKind; }
  std::string to_string() const override { return class_name(); }
  std::string class_name() const override { return std::string(kTypeName); }

 private:
  const Search* search_;
  Ref<BackendMemory> memory_;
};

/// While it lives its context works, and lookups that the backend makes continue `search`.
class BackendCall : NonCopyable {
 public:
  BackendCall(const Search& search, Ref<BackendMemory> memory);
  ~BackendCall();

  Value context() const { return context_; }

 private:
  Lookup& lookup_;
  const Search* outer_;
  Ref<LookupContext> context_;
};

}  // namespace bunraku::hiera
