#pragma once

#include <cstddef>
#include <functional>

#include "server/front/body_budget.h"
#include "server/front/watch.h"

struct bufferevent;

namespace bunraku::server {

/// Charges what one connection receives to the budget, and stops reading while the budget has no room.
class BodyMeter {
 public:
  /// `cut` is called, with the reason, to end a connection whose request must not go on.
  BodyMeter(event_base* loop, bufferevent* stream, BodyBudget& budget, std::function<void(const char*)> cut);

  void set_limit(size_t largest_body) { largest_body_ = largest_body; }
  /// Whether it is the server that keeps the client waiting.
  bool paused() const { return paused_; }
  /// The request has come whole.
  void complete();
  /// The request has been answered, or will never be whole. Counting starts afresh.
  void reset();

 private:
  void count(size_t bytes);
  void resume();
  void check_pace();

  bufferevent* stream_;
  BodyBudget& budget_;
  std::function<void(const char*)> cut_;
  Watch pace_timer_;
  size_t largest_body_ = 0;
  BodyBudget::Ticket ticket_ = 0;
  size_t received_ = 0;
  bool paused_ = false;
  /// As they were when the pace was last checked.
  size_t received_before_ = 0;
  bool delayed_others_ = false;
};

}  // namespace bunraku::server
