#include "server/front/worker_link.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>

#include "server/front/watch.h"

namespace bunraku::server {

WorkerLink::WorkerLink(event_base* loop, Descriptor socket, size_t largest_reply, Callbacks callbacks)
    : socket_(std::move(socket)),
      stream_(bufferevent_socket_new(loop, socket_.get(), 0)),
      parser_(largest_reply),
      callbacks_(std::move(callbacks)) {
  constexpr size_t kLargestWrite = 256 << 10;
  evutil_make_socket_nonblocking(socket_.get());
  bufferevent_set_max_single_write(stream_, kLargestWrite);
  bufferevent_setcb(
      stream_, [](bufferevent*, void* self) { without_exceptions([&] { static_cast<WorkerLink*>(self)->read(); }); },
      nullptr,
      [](bufferevent*, short, void* self) { without_exceptions([&] { static_cast<WorkerLink*>(self)->end(""); }); },
      this);
  bufferevent_enable(stream_, EV_READ);
}

WorkerLink::~WorkerLink() {
  // libevent frees it later, by when the socket's number may be another's.
  bufferevent_setfd(stream_, -1);
  bufferevent_free(stream_);
}

void WorkerLink::send(const Request& request) {
  auto bytes = std::make_unique<std::string>(pack_request(request));
  const std::string header = Frame::header(Frame::Kind::Value, bytes->size());
  if (constexpr size_t kSmall = 4096;
      bytes->size() < kSmall && evbuffer_get_length(bufferevent_get_output(stream_)) == 0) {
    // At once, which spares a turn of the event loop. If that fails, libevent meets the same error.
    const std::string whole = header + *bytes;
    const auto sent =
        static_cast<size_t>(std::max<ssize_t>(::send(socket_.get(), whole.data(), whole.size(), MSG_NOSIGNAL), 0));
    if (sent < whole.size()) bufferevent_write(stream_, whole.data() + sent, whole.size() - sent);
    return;
  }
  bufferevent_write(stream_, header.data(), header.size());
  // By reference, since a body may be large.
  const auto release = [](const void* /*data*/, size_t /*size*/, void* owner) {
    delete static_cast<std::string*>(owner);
  };
  if (evbuffer_add_reference(bufferevent_get_output(stream_), bytes->data(), bytes->size(), release, bytes.get()) ==
      0) {
    std::ignore = bytes.release();
  }
}

std::optional<Reply> WorkerLink::take_reply() {
  while (const std::optional<Frame> frame = parser_.take()) {
    if (frame->kind == Frame::Kind::Value) {
      Reply reply = unpack_reply(frame->bytes);
      if (reply.kind == Reply::Kind::Piece || !parser_.next_kind()) return reply;
    }
    if (frame->kind != Frame::Kind::Progress) throw Error("message-malformed", "it sent more than its reply");
    callbacks_.on_progress(Unpacker(frame->bytes).get<pid_t>());
  }
  return std::nullopt;
}

void WorkerLink::read() {
  evbuffer* input = bufferevent_get_input(stream_);
  const size_t size = evbuffer_get_length(input);
  parser_.append({reinterpret_cast<const char*>(evbuffer_pullup(input, -1)), size});
  evbuffer_drain(input, size);
  // libevent reads no more than this in one turn of the loop.
  if (constexpr size_t kLargestRead = 4096; size >= kLargestRead) {
    static std::array<char, 256 << 10> more;
    const ssize_t count = recv(socket_.get(), more.data(), more.size(), 0);
    if (count > 0) parser_.append({more.data(), static_cast<size_t>(count)});
  }
  deliver();
}

void WorkerLink::resume() {
  bufferevent_enable(stream_, EV_READ);
  deliver();
}

// A callback is called as a copy, since it may destroy the original.
void WorkerLink::deliver() {
  std::optional<Reply> reply;
  try {
    reply = take_reply();
  } catch (const Error& error) {
    return end(error.message());
  }
  if (!reply) return;
  if (reply->kind == Reply::Kind::Piece) bufferevent_disable(stream_, EV_READ);
  std::function{callbacks_.on_reply}(std::move(*reply));
}

void WorkerLink::end(std::string_view problem) { std::function{callbacks_.on_end}(problem); }

}  // namespace bunraku::server
