#pragma once

#include <functional>

#include "server/message.h"
#include "support/frame_channel.h"

struct bufferevent;
struct event_base;

namespace bunraku::server {

/// The front process's end of a worker's socket. The worker may run module code, so nothing that it sends is trusted.
class WorkerLink : NonCopyable {
 public:
  /// The last two may destroy the link.
  struct Callbacks {
    /// Comes before each reply, with the process id that the worker gives, and again whenever it makes progress.
    std::function<void(pid_t)> on_progress;
    std::function<void(Reply)> on_reply;
    /// With what was wrong with the worker's messages, or an empty string if it closed the socket.
    std::function<void(std::string_view)> on_end;
  };

  WorkerLink(event_base* loop, Descriptor socket, size_t largest_reply, Callbacks callbacks);
  ~WorkerLink();

  /// Throws Error if the request is too large for a frame.
  void send(const Request& request);
  /// After a Piece nothing more is read until this is called, so the worker blocks. It may call the callbacks.
  void resume();

 private:
  std::optional<Reply> take_reply();
  void read();
  void deliver();
  void end(std::string_view problem);

  Descriptor socket_;
  bufferevent* stream_;
  FrameParser parser_;
  Callbacks callbacks_;
};

}  // namespace bunraku::server
