#pragma once

#include "support/files.h"

namespace bunraku {

class Settings;

/// Makes our runs that share a state directory take turns: `apply`, `resource`, the agent and masterless runs. A run
/// that the holder started, say from an `exec`, goes ahead within the holder's turn. A turn ends with its process.
class RunTurn {
 public:
  /// Throws Error "run-locked" if it is another run's turn.
  explicit RunTurn(const Settings& settings);

  /// Waits for `maxwaitforlock` if that is set, and otherwise for `runtimeout`. Then it throws Error
  /// "run-turn-timeout".
  static RunTurn wait(const Settings& settings);

 private:
  Descriptor file_;
};

}  // namespace bunraku
