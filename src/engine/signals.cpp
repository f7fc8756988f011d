#include "engine/signals.h"

#include <csignal>
#include <initializer_list>

namespace bunraku::engine {
namespace {

volatile std::sig_atomic_t stopping_gracefully = 0;
volatile std::sig_atomic_t stop_signal_seen = 0;

extern "C" void on_stop_signal(int number) {
  if (stopping_gracefully != 0 && stop_signal_seen == 0) {
    stop_signal_seen = 1;
    return;
  }
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
}

}  // namespace

void claim_stop_signals() {
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGINT}) sigaction(number, &action, nullptr);
}

GracefulStop::GracefulStop() {
  stop_signal_seen = 0;
  stopping_gracefully = 1;
  claim_stop_signals();
}

GracefulStop::~GracefulStop() { stopping_gracefully = 0; }

bool stop_requested() { return stop_signal_seen != 0; }

}  // namespace bunraku::engine
