#pragma once

#include "support/files.h"
#include "support/non_copyable.h"

namespace bunraku {

/// Sends all that the process and its children write to `stream` to the descriptor `target`, for as long as it exists.
class DivertedStream : NonCopyable {
 public:
  DivertedStream(int stream, int target);
  ~DivertedStream();

 private:
  int stream_;
  Descriptor saved_;
};

}  // namespace bunraku
