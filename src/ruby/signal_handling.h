#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "support/function_ref.h"

namespace bunraku::ruby {

/// The handlers that Ruby set while it booted, kept for the process in which it will run.
class SignalHandlers {
 public:
  /// Runs `work`, puts the process's handlers and signal mask back as they were, and gives the handlers that it set.
  static SignalHandlers displaced_by(FunctionRef<void()> work);

  void install() const;

 private:
  std::vector<std::pair<int, struct sigaction>> actions_;
};

}  // namespace bunraku::ruby
