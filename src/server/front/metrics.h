#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <string_view>

#include "server/routes.h"

namespace bunraku::server {

class Dispatcher;

/// What the server has done since it started. Labels are constants of ours, so no client can make the text grow.
class Metrics {
 public:
  void count_request(std::string_view route, int status, double seconds);
  void count_worker_start(Lane lane) { ++worker_starts_.at(static_cast<size_t>(lane)); }
  void count_worker_failure(std::string_view cause) { ++worker_failures_[cause]; }

  /// In Prometheus's text format.
  std::string text(const Dispatcher& dispatcher, size_t connections, size_t body_bytes) const;

 private:
  static constexpr std::array kBounds{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0};

  struct RouteCounts {
    std::map<int, uint64_t> by_status;
    std::array<uint64_t, kBounds.size()> within{};
    uint64_t count = 0;
    double seconds = 0;
  };

  void add_requests(std::string& text) const;
  void add_lanes(std::string& text, const Dispatcher& dispatcher) const;

  time_t started_ = std::time(nullptr);
  std::map<std::string, RouteCounts> routes_;
  std::array<uint64_t, kLaneCount> worker_starts_{};
  std::map<std::string_view, uint64_t> worker_failures_{{"crash", 0}, {"memory", 0}, {"timeout", 0}};
};

}  // namespace bunraku::server
