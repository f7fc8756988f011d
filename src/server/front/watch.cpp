#include "server/front/watch.h"

#include <event2/event.h>

#include "support/log.h"

namespace bunraku::server {

Watch::Watch(event_base* loop, std::function<void()> action)
    : action_(std::move(action)), event_(event_new(loop, -1, 0, fire, this)) {}

Watch::Watch(event_base* loop, int subject, short kind, std::function<void()> action)
    : action_(std::move(action)), event_(event_new(loop, subject, static_cast<short>(kind | EV_PERSIST), fire, this)) {
  event_add(event_, nullptr);
}

Watch::~Watch() { event_free(event_); }

void Watch::after(double seconds) {
  constexpr int64_t kMillion = 1000000;
  const auto microseconds = static_cast<int64_t>(seconds * kMillion);
  const timeval delay{microseconds / kMillion, microseconds % kMillion};
  event_add(event_, &delay);
}

void Watch::cancel() { event_del(event_); }

void Watch::fire(int /*subject*/, short /*kind*/, void* self) {
  without_exceptions([&] { static_cast<Watch*>(self)->action_(); });
}

void without_exceptions(FunctionRef<void()> work) noexcept {
  try {
    work();
  } catch (const std::exception& error) {
    log::error(error.what());
  }
}

}  // namespace bunraku::server
