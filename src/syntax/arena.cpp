#include "syntax/arena.h"

#include <algorithm>

namespace bunraku::ast {

Arena::Arena() = default;
Arena::Arena(Arena&&) noexcept = default;

Arena::~Arena() {
  for (Value* value : values_) std::destroy_at(value);
}

void* Arena::allocate(size_t bytes) {
  bytes = (bytes + alignof(Value) - 1) & ~(alignof(Value) - 1);
  if (bytes > free_.size()) {
    // Blocks start small, since many trees are a single type, and double up to 64 KiB.
    const size_t size = std::max(bytes, size_t{512} << std::min<size_t>(blocks_.size(), 7));
    free_ = {blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
  }
  void* memory = free_.data();
  free_ = free_.subspan(bytes);
  return memory;
}

}  // namespace bunraku::ast
