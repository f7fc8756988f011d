#include "server/front/body_meter.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>

#include <algorithm>
#include <utility>

namespace bunraku::server {
namespace {

/// The longest headers and the longest body of a client without a certificate. Most requests end within it, and so
/// never wait.
constexpr size_t kUnmeteredBytes = 320 << 10;
/// The pace that an upload must keep while others wait for it.
constexpr double kPaceSeconds = 5;
constexpr size_t kLeastBytesAtPace = 1280 << 10;

}  // namespace

BodyMeter::BodyMeter(event_base* loop, bufferevent* stream, BodyBudget& budget, std::function<void(const char*)> cut)
    : stream_(stream), budget_(budget), cut_(std::move(cut)), pace_timer_(loop, [this] { check_pace(); }) {
  const auto on_change = [](evbuffer* /*input*/, const evbuffer_cb_info* change, void* self) {
    if (change->n_added > 0) without_exceptions([&] { static_cast<BodyMeter*>(self)->count(change->n_added); });
  };
  evbuffer_add_cb(bufferevent_get_input(stream), on_change, this);
}

void BodyMeter::count(size_t bytes) {
  received_ += bytes;
  if (received_ <= kUnmeteredBytes) return;
  // libevent limits a body, but would buffer a chunk's size line for ever.
  if (evbuffer_get_length(bufferevent_get_input(stream_)) > largest_body_ + kUnmeteredBytes) {
    cut_("its request has a line without end");
    return;
  }
  if (charged_ == 0) {
    budget_.bodies.push_back(this);
    pace_timer_.after(kPaceSeconds);
  }
  const size_t charge = std::min(bytes, received_ - kUnmeteredBytes);
  charged_ += charge;
  budget_.bytes_held += charge;
  if (may_grow()) return;
  paused_ = true;
  bufferevent_disable(stream_, EV_READ);
}

/// If there is no room and no leader, this body becomes the leader.
bool BodyMeter::may_grow() {
  // So that the small bodies' third has room for many, whatever the limit is.
  constexpr size_t kSmallBodiesPerThird = 64;
  const size_t shared = budget_.bytes_held - (budget_.leader != nullptr ? budget_.leader->charged_ : 0);
  if (shared < budget_.third * (charged_ < budget_.third / kSmallBodiesPerThird ? 2 : 1)) return true;
  if (budget_.leader == nullptr) budget_.leader = this;
  return budget_.leader == this;
}

void BodyMeter::check_pace() {
  const bool delays_others = budget_.leader == this && std::ranges::any_of(budget_.bodies, &BodyMeter::paused);
  const size_t progress = received_ - std::exchange(received_before_, received_);
  if (std::exchange(delayed_others_, delays_others) && delays_others && progress < kLeastBytesAtPace) {
    cut_("its upload is slow, and others are waiting for the memory that it holds");
  } else {
    pace_timer_.after(kPaceSeconds);
  }
}

void BodyMeter::complete() {
  paused_ = false;
  pace_timer_.cancel();
}

void BodyMeter::reset() {
  complete();
  received_ = received_before_ = 0;
  delayed_others_ = false;
  if (charged_ == 0) return;
  budget_.bytes_held -= std::exchange(charged_, 0);
  std::erase(budget_.bodies, this);
  if (budget_.leader == this) budget_.leader = nullptr;
  for (BodyMeter* other : budget_.bodies) {
    if (!other->paused_ || !other->may_grow()) continue;
    other->paused_ = false;
    bufferevent_enable(other->stream_, EV_READ);
  }
}

}  // namespace bunraku::server
