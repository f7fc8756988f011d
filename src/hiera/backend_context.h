#pragma once

#include <string>

#include "hiera/context.h"
#include "hiera/search.h"

namespace bunraku::hiera {

/// What lasts from one call of a source's backend to the next.
struct BackendMemory : Cell {
  Value options;
  std::string module;  ///< Empty outside a module's layer.
  Hash cache;
};

/// The context of one call of a backend.
class BackendContext final : public LookupContext {
 public:
  BackendContext(const Search& search, Ref<BackendMemory> memory) : search_(&search), memory_(std::move(memory)) {}

  Value call_method(std::string_view name, std::span<const Value> arguments, const ContextBlock* block) const override;
  /// Throws Error once the call has returned: a backend may have kept its context.
  const Search& search() const;
  BackendMemory& memory() const { return *memory_; }
  void expire() { search_ = nullptr; }

 private:
  const Search* search_;
  Ref<BackendMemory> memory_;
};

/// While it lives its context works, and lookups that the backend makes continue `search`.
class BackendCall {
 public:
  BackendCall(const Search& search, Ref<BackendMemory> memory);
  BackendCall(const BackendCall&) = delete;
  BackendCall& operator=(const BackendCall&) = delete;
  ~BackendCall();

  Value context() const { return context_; }

 private:
  Session& session_;
  const Search* outer_;
  Ref<BackendContext> context_;
};

}  // namespace bunraku::hiera
