#include "server/front/worker_link.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>

#include <memory>
#include <tuple>

#include "server/front/watch.h"
#include "server/packing.h"

namespace bunraku::server {
namespace {

/// Nothing until a whole one has come.
std::optional<Reply> take_reply(evbuffer* input) {
  uint64_t size = 0;
  if (evbuffer_get_length(input) < sizeof size) return std::nullopt;
  evbuffer_copyout(input, &size, sizeof size);
  if (evbuffer_get_length(input) - sizeof size < size) return std::nullopt;
  evbuffer_drain(input, sizeof size);
  std::string bytes(size, '\0');
  evbuffer_remove(input, bytes.data(), size);
  return decode_reply(bytes);
}

}  // namespace

WorkerLink::WorkerLink(event_base* loop, Descriptor socket, std::function<void(Reply)> on_reply,
                       std::function<void()> on_end)
    : socket_(std::move(socket)),
      stream_(bufferevent_socket_new(loop, socket_.get(), 0)),
      on_reply_(std::move(on_reply)),
      on_end_(std::move(on_end)) {
  constexpr size_t kLargestWrite = 256 << 10;
  evutil_make_socket_nonblocking(socket_.get());
  bufferevent_set_max_single_write(stream_, kLargestWrite);
  bufferevent_setcb(
      stream_,
      [](bufferevent*, void* self) { without_exceptions([&] { static_cast<WorkerLink*>(self)->read_replies(); }); },
      nullptr,
      [](bufferevent*, short, void* self) { without_exceptions([&] { static_cast<WorkerLink*>(self)->end(); }); },
      this);
  bufferevent_enable(stream_, EV_READ);
}

WorkerLink::~WorkerLink() {
  // libevent frees it later, by when the socket's number may be another's.
  bufferevent_setfd(stream_, -1);
  bufferevent_free(stream_);
}

void WorkerLink::send(const Request& request) {
  // By reference, since a body may be large.
  auto bytes = std::make_unique<std::string>(encode(request));
  const auto release = [](const void* /*data*/, size_t /*size*/, void* owner) {
    delete static_cast<std::string*>(owner);
  };
  if (evbuffer_add_reference(bufferevent_get_output(stream_), bytes->data(), bytes->size(), release, bytes.get()) ==
      0) {
    std::ignore = bytes.release();
  }
}

// A callback is called as a copy, since it may destroy the original.
void WorkerLink::read_replies() {
  while (std::optional<Reply> reply = take_reply(bufferevent_get_input(stream_))) {
    const bool more_follows = reply->kind == Reply::Kind::Taken;
    std::function<void(Reply)>{on_reply_}(std::move(*reply));
    if (!more_follows) return;
  }
}

void WorkerLink::end() { std::function<void()>{on_end_}(); }

}  // namespace bunraku::server
