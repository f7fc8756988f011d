#pragma once

#include <string>

#include "support/source.h"
#include "value/value.h"

namespace bunraku {

/// A key for class parameters and `lookup`, such as `ntp::servers`, that is given to one node and beats Hiera's data.
struct NodeKey {
  std::string name;
  Value value;
  Location location;  ///< Unknown unless a file set it.
};

}  // namespace bunraku
