#include "server/front/body_budget.h"

#include <algorithm>

namespace bunraku::server {

BodyBudget::Ticket BodyBudget::open(std::function<void()> resume) {
  bodies_[++last_ticket_].resume = std::move(resume);
  return last_ticket_;
}

bool BodyBudget::may_grow(Ticket ticket, const Body& body) {
  // So that the small bodies' third has room for many, whatever the limit is.
  constexpr size_t kSmallBodiesPerThird = 64;
  const size_t shared = total_ - (leader_ != 0 ? bodies_.at(leader_).bytes : 0);
  if (shared < (body.bytes < third_ / kSmallBodiesPerThird ? 2 * third_ : third_)) return true;
  if (leader_ == 0) leader_ = ticket;
  return leader_ == ticket;
}

bool BodyBudget::grow(Ticket ticket, size_t bytes) {
  Body& body = bodies_.at(ticket);
  body.bytes += bytes;
  total_ += bytes;
  body.waiting = !may_grow(ticket, body);
  return !body.waiting;
}

void BodyBudget::complete(Ticket ticket) { bodies_.at(ticket).waiting = false; }

void BodyBudget::close(Ticket ticket) {
  total_ -= bodies_.at(ticket).bytes;
  bodies_.erase(ticket);
  if (leader_ == ticket) leader_ = 0;
  for (auto& [other, body] : bodies_) {
    if (!body.waiting || !may_grow(other, body)) continue;
    body.waiting = false;
    body.resume();
  }
}

bool BodyBudget::delays_others(Ticket ticket) const {
  return ticket == leader_ &&
         std::any_of(bodies_.begin(), bodies_.end(), [](const auto& entry) { return entry.second.waiting; });
}

}  // namespace bunraku::server
