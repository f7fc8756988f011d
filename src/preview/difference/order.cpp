#include "preview/difference/order.h"

#include <algorithm>
#include <queue>
#include <unordered_set>

namespace bunraku::difference {
namespace {

uint32_t start_vertex(uint32_t resource) { return resource * 2; }
uint32_t end_vertex(uint32_t resource) { return (resource * 2) + 1; }
bool is_start_vertex(uint32_t vertex) { return vertex % 2 == 0; }

bool orders(const Link* link) { return link == nullptr || link->kind != Link::Kind::Feeds; }

}  // namespace

Order::Order(size_t resource_count, const std::vector<Link>& links) : edges_(resource_count * 2) {
  for (uint32_t id = 0; id < resource_count; ++id) edges_[start_vertex(id)].push_back({end_vertex(id), nullptr});
  for (const Link& link : links) {
    if (link.kind == Link::Kind::Contains) {
      edges_[start_vertex(link.from)].push_back({start_vertex(link.to), &link});
      edges_[end_vertex(link.to)].push_back({end_vertex(link.from), &link});
    } else {
      const uint32_t target = link.kind == Link::Kind::Feeds ? end_vertex(link.to) : start_vertex(link.to);
      edges_[end_vertex(link.from)].push_back({target, &link});
    }
  }
}

std::vector<uint32_t> Order::sequence() const {
  std::vector<uint32_t> blockers(edges_.size());
  for (const std::vector<Edge>& out : edges_) {
    for (const Edge& edge : out) blockers[edge.target] += orders(edge.link) ? 1 : 0;
  }
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
  for (uint32_t vertex = 0; vertex < edges_.size(); ++vertex) {
    if (blockers[vertex] == 0) ready.push(vertex);
  }
  std::vector<uint32_t> resources;
  while (!ready.empty()) {
    const uint32_t vertex = ready.top();
    ready.pop();
    if (is_start_vertex(vertex)) resources.push_back(vertex / 2);
    for (const Edge& edge : edges_[vertex]) {
      if (orders(edge.link) && --blockers[edge.target] == 0) ready.push(edge.target);
    }
  }
  return resources;
}

std::vector<std::vector<const Link*>> Order::cycles() const {
  enum class Mark : uint8_t { Unseen, OnPath, Done };
  struct Step {
    uint32_t vertex;
    size_t edges_taken = 0;
  };
  std::vector<Mark> marks(edges_.size(), Mark::Unseen);
  std::vector<std::vector<const Link*>> found;
  std::vector<Step> path;
  const auto enter = [&](uint32_t vertex) {
    marks[vertex] = Mark::OnPath;
    path.push_back({vertex});
  };
  const auto leave = [&] {
    marks[path.back().vertex] = Mark::Done;
    path.pop_back();
  };
  // Takes the cycle off the path, so that its vertices are in no other.
  const auto close_cycle = [&](uint32_t first) {
    std::vector<const Link*>& cycle = found.emplace_back();
    for (; marks[first] == Mark::OnPath; leave()) {
      if (const Link* link = edges_[path.back().vertex][path.back().edges_taken - 1].link) cycle.push_back(link);
    }
    std::reverse(cycle.begin(), cycle.end());
  };
  for (uint32_t root = 0; root < edges_.size(); ++root) {
    if (marks[root] == Mark::Unseen) enter(root);
    while (!path.empty()) {
      Step& step = path.back();
      if (step.edges_taken == edges_[step.vertex].size()) {
        leave();
      } else if (const Edge& edge = edges_[step.vertex][step.edges_taken++]; orders(edge.link)) {
        if (marks[edge.target] == Mark::OnPath) close_cycle(edge.target);
        if (marks[edge.target] == Mark::Unseen) enter(edge.target);
      }
    }
  }
  return found;
}

std::vector<uint32_t> Order::refreshed_by(uint32_t changed, FunctionRef<bool(uint32_t)> passes_on) const {
  std::vector<uint32_t> refreshed;
  std::vector<uint32_t> pending{end_vertex(changed)};
  std::unordered_set<uint32_t> seen{end_vertex(changed)};
  while (!pending.empty()) {
    const uint32_t vertex = pending.back();
    pending.pop_back();
    if (is_start_vertex(vertex)) refreshed.push_back(vertex / 2);
    for (const Edge& edge : edges_[vertex]) {
      const bool carries = edge.link == nullptr
                               ? passes_on(vertex / 2)
                               : edge.link->kind != Link::Kind::Before && edge.link->kind != Link::Kind::Implied;
      if (carries && seen.insert(edge.target).second) pending.push_back(edge.target);
    }
  }
  return refreshed;
}

}  // namespace bunraku::difference
