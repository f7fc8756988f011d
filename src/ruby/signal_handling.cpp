#include "ruby/signal_handling.h"

#include <array>

namespace bunraku::ruby {

SignalHandlers SignalHandlers::displaced_by(FunctionRef<void()> work) {
  std::array<struct sigaction, NSIG> before{};
  for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &before.at(number));
  sigset_t mask;
  sigprocmask(SIG_SETMASK, nullptr, &mask);
  work();
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  SignalHandlers displaced;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction after{};
    if (sigaction(number, nullptr, &after) != 0 || after.sa_handler == before.at(number).sa_handler) continue;
    displaced.actions_.emplace_back(number, after);
    sigaction(number, &before.at(number), nullptr);
  }
  return displaced;
}

void SignalHandlers::install() const {
  for (const auto& [number, action] : actions_) sigaction(number, &action, nullptr);
}

}  // namespace bunraku::ruby
