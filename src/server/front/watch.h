#pragma once

#include <functional>

#include "support/function_ref.h"
#include "support/non_copyable.h"

struct event;
struct event_base;

namespace bunraku::server {

/// Calls `action` from the event loop, for as long as this exists.
class Watch : NonCopyable {
 public:
  /// Once, each time that it is set with `after`.
  Watch(event_base* loop, std::function<void()> action);
  /// Whenever the signal comes or the descriptor is ready: `kind` is libevent's EV_SIGNAL or EV_READ.
  Watch(event_base* loop, int subject, short kind, std::function<void()> action);
  ~Watch();

  /// Replaces any earlier time.
  void after(double seconds);
  void cancel();

 private:
  static void fire(int subject, short kind, void* self);

  std::function<void()> action_;
  event* event_;
};

/// For a function that libevent or OpenSSL calls: logs an exception, which must not unwind through C.
void without_exceptions(FunctionRef<void()> work) noexcept;

}  // namespace bunraku::server
