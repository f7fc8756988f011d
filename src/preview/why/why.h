#pragma once

#include <string>

#include "environment/settings.h"
#include "preview/options.h"
#include "preview/why/answer.h"

namespace bunraku::preview {

/// Compiles `node` from the working tree, in this process. `thing` is `Type[title]`, or the name of a class, of a
/// class's parameter or of a Hiera key. Throws Error if the node has no such thing.
Answer explain(const Settings& settings, const Options& options, const std::string& node, const std::string& thing);

}  // namespace bunraku::preview
