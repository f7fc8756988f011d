#include "support/stack_guard.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>

#include "support/error.h"

namespace bunraku {
namespace {

/// A quarter is kept back for Ruby, for libraries, and for the frames above the first check.
[[gnu::noinline]] uintptr_t usable_stack_size() {
  constexpr rlim_t kLargest = 64 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return std::min(limit.rlim_cur, kLargest) / 4 * 3;
}

/// Out of line, like the above, so that a check needs no stack frame of its own.
[[noreturn, gnu::noinline]] void throw_too_deep() {
  throw Error("nested-too-deeply", "recursion or nesting is too deep: is there an endless loop?");
}

}  // namespace

void check_stack() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  thread_local const uintptr_t floor = here - usable_stack_size();
  // A frame far below the floor is on another stack: that of a Ruby fiber.
  constexpr uintptr_t kLargestOvershoot = 16 << 20;
  if (here < floor && floor - here < kLargestOvershoot) throw_too_deep();
}

}  // namespace bunraku
