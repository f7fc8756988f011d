#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

namespace bunraku::server {

/// Bounds the memory of all request bodies, from their first byte until they are answered, to three times the largest.
///
/// A body's size is not known before it is whole, so bodies that shared the budget freely could fill it and all be
/// unfinished. One third is therefore kept for the *leader*: the oldest body that found no room, which may then grow to
/// the limit. Another third is kept for bodies that are still small, so that ordinary requests pass the large ones.
class BodyBudget {
 public:
  /// 0 is no body.
  using Ticket = uint64_t;

  explicit BodyBudget(size_t largest_body) : third_(largest_body) {}

  /// `resume` is called when a body that had to wait may grow again. It must not call the budget.
  Ticket open(std::function<void()> resume);
  /// Counts bytes that have come. False if no more may be read until `resume` is called.
  bool grow(Ticket ticket, size_t bytes);
  /// The body is whole, so it waits for nothing, though its bytes still count.
  void complete(Ticket ticket);
  void close(Ticket ticket);

  /// Whether this is the leader, and others are waiting for it to finish.
  bool delays_others(Ticket ticket) const;
  size_t bytes_held() const { return total_; }

 private:
  struct Body {
    std::function<void()> resume;
    size_t bytes = 0;
    bool waiting = false;
  };

  bool may_grow(Ticket ticket, const Body& body);

  size_t third_;
  size_t total_ = 0;
  Ticket last_ticket_ = 0;
  Ticket leader_ = 0;
  std::map<Ticket, Body> bodies_;
};

}  // namespace bunraku::server
