#include "engine/signals.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <ctime>

namespace bunraku::engine {
namespace {

volatile std::sig_atomic_t stopping_gracefully = 0;
volatile std::sig_atomic_t stop_signal_seen = 0;
volatile std::sig_atomic_t direct_signal_seen = 0;

/// A queued signal is one that the agent's own parent passes on, perhaps of the very signal that we got too.
extern "C" void on_stop_signal(int number, siginfo_t* info, void* /*context*/) {
  const bool direct = info->si_code != SI_QUEUE;
  if (stopping_gracefully != 0 && (!direct || direct_signal_seen == 0)) {
    stop_signal_seen = 1;
    if (direct) direct_signal_seen = 1;
    return;
  }
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
}

}  // namespace

void claim_stop_signals() {
  struct sigaction action{};
  action.sa_sigaction = on_stop_signal;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  for (const int number : {SIGTERM, SIGINT}) sigaction(number, &action, nullptr);
}

GracefulStop::GracefulStop() {
  stop_signal_seen = 0;
  direct_signal_seen = 0;
  stopping_gracefully = 1;
  claim_stop_signals();
}

GracefulStop::~GracefulStop() { stopping_gracefully = 0; }

bool stop_requested() { return stop_signal_seen != 0; }

void pause_for(double seconds) {
  constexpr double kLongestPause = 1e9;
  double whole = 0;
  const double fraction = std::modf(std::clamp(seconds, 0.0, kLongestPause), &whole);
  timespec left{.tv_sec = static_cast<time_t>(whole), .tv_nsec = static_cast<long>(fraction * 1e9)};
  while (!stop_requested() && nanosleep(&left, &left) != 0) {
  }
}

}  // namespace bunraku::engine
