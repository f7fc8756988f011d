#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "ruby/plugin/interface.h"
#include "value/value.h"

namespace bunraku::ruby {

/// A native container and the one Ruby object that stands for it.
struct Twin {
  Value value;
  RubyHandle handle = 0;
  size_t root = 0;
  size_t weight = 0;     ///< About how many steps it takes to compare the two, at all depths.
  uint64_t born = 0;     ///< These are readings of the table's clock.
  uint64_t lent = 0;     ///< When the call that last had it began.
  uint64_t entered = 0;  ///< When the last comparison to reach it began.
  uint64_t compared = 0;
};

/// In Puppet, manifests and Ruby share their arrays and hashes, and some modules count on that. So for as long as one
/// of these tables lives, a container crosses the boundary once, and what Ruby changes in it is copied back.
class Twins {
 public:
  /// A call into Ruby that is under way.
  struct Frame {
    uint64_t began = 0;
    size_t first_lent = 0;
    bool may_mutate = true;
  };

  /// The table of the call that is under way; null unless a compile made that call.
  static Twins* active();

  Twins() = default;
  Twins(const Twins&) = delete;
  Twins& operator=(const Twins&) = delete;
  ~Twins();

  Twin* find(const Value& container) const;
  Twin* find(RubyHandle container) const;
  Twin& add(Value container, RubyHandle handle, size_t weight);
  /// Gives the native side new contents, in view of all its holders.
  void update(Twin& twin, Value contents);
  uint64_t tick() { return ++clock_; }

  /// Notes that the current call can reach the twin.
  void lend(Twin& twin);
  /// What the current call can reach, in the order in which it was lent.
  std::span<Twin* const> lent() const { return std::span(lent_).subspan(frame_.first_lent); }
  bool call_may_mutate() const { return frame_.may_mutate; }
  /// Begins a call, and returns the frame that `leave` needs. What a call that failed was lent passes to its caller.
  Frame enter(bool may_mutate);
  void leave(Frame outer, bool failed);

 private:
  void drop_unreachable();

  Twins* previous_ = nullptr;                 ///< What was active before the outermost call.
  std::vector<std::unique_ptr<Twin>> twins_;  ///< A container comes after those in it.
  std::unordered_map<const Cell*, Twin*> by_cell_;
  std::unordered_map<RubyHandle, Twin*> by_handle_;
  std::vector<Value> replaced_;
  std::vector<Twin*> lent_;
  Frame frame_;
  uint64_t clock_ = 0;
  size_t added_since_sweep_ = 0;
  size_t kept_by_sweep_ = 0;
};

}  // namespace bunraku::ruby
