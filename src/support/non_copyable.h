#pragma once

namespace bunraku {

/// The private base of a class that is neither copied nor moved: it undoes something when it ends, or is pointed to.
struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

}  // namespace bunraku
