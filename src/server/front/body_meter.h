#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "server/front/watch.h"

struct bufferevent;

namespace bunraku::server {

class BodyMeter;

/// Bounds the memory of all request bodies, from their first byte until they are answered, to three times the largest.
///
/// A body's size is not known before it is whole, so bodies that shared the budget freely could fill it and all be
/// unfinished. One third is therefore kept for the *leader*: the oldest body that found no room, which may then grow to
/// the limit. Another third is kept for bodies that are still small, so that ordinary requests pass the large ones.
struct BodyBudget {
  size_t third = 0;  ///< The largest body.
  size_t bytes_held = 0;
  std::vector<BodyMeter*> bodies;  ///< Those that are charged, oldest first.
  const BodyMeter* leader = nullptr;
};

/// Charges what one connection receives to the budget, and stops reading while the budget has no room.
class BodyMeter {
 public:
  /// `cut` is called, with the reason, to end a connection whose request must not go on.
  BodyMeter(event_base* loop, bufferevent* stream, BodyBudget& budget, std::function<void(const char*)> cut);
  ~BodyMeter() { reset(); }

  void set_limit(size_t largest_body) { largest_body_ = largest_body; }
  /// Whether it is the server that keeps the client waiting.
  bool paused() const { return paused_; }
  /// The request has come whole, so it waits for nothing, though its bytes still count.
  void complete();
  /// The request has been answered, or will never be whole. Counting starts afresh.
  void reset();

 private:
  void count(size_t bytes);
  bool may_grow();
  void check_pace();

  bufferevent* stream_;
  BodyBudget& budget_;
  std::function<void(const char*)> cut_;
  Watch pace_timer_;
  size_t largest_body_ = 0;
  size_t received_ = 0;
  size_t charged_ = 0;
  bool paused_ = false;
  /// As they were when the pace was last checked.
  size_t received_before_ = 0;
  bool delayed_others_ = false;
};

}  // namespace bunraku::server
