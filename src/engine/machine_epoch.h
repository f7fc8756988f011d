#pragma once

#include <cstdint>

#include "support/non_copyable.h"

namespace bunraku::engine {

class Run;

/// A number that stays the same only while the run cannot have changed the machine: it has synced and refreshed
/// nothing, and no program has ended outside an `Inquiry`. That covers guards, and whatever Ruby starts by any means.
uint64_t machine_epoch(const Run& run);

/// For its lifetime, the programs that are run are known to change nothing.
class Inquiry : NonCopyable {
 public:
  Inquiry();
  ~Inquiry();
};

}  // namespace bunraku::engine
