#pragma once

#include <string_view>

#include "support/files.h"

namespace bunraku {

/// A file that is in no directory and needs no disk, open at its start. As a child's input, it can neither block nor
/// signal us if the child reads little of it. Throws Error.
Descriptor memory_file(std::string_view bytes = {});

}  // namespace bunraku
