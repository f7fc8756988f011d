#pragma once

#include <functional>

#include "server/message.h"
#include "support/files.h"

struct bufferevent;
struct event_base;

namespace bunraku::server {

/// The front process's end of a worker's socket. Either callback may destroy it.
class WorkerLink {
 public:
  WorkerLink(event_base* loop, Descriptor socket, std::function<void(Reply)> on_reply, std::function<void()> on_end);
  WorkerLink(const WorkerLink&) = delete;
  WorkerLink& operator=(const WorkerLink&) = delete;
  ~WorkerLink();

  void send(const Request& request);

 private:
  void read_replies();
  void end();

  Descriptor socket_;
  bufferevent* stream_;
  std::function<void(Reply)> on_reply_;
  std::function<void()> on_end_;
};

}  // namespace bunraku::server
