#pragma once

#include <string>

#include "environment/settings.h"
#include "preview/options.h"

namespace bunraku::preview {

struct Question {
  std::string node;
  /// `Type[title]`, or the name of a class, of a class's parameter or of a Hiera key.
  std::string thing;
  bool as_json = false;
};

/// A compile that fails part of the way gives both.
struct Reply {
  std::string answer;   ///< Empty if the node has no such thing.
  std::string failure;  ///< Empty if all went well.
};

/// Compiles the node from the working tree, in a worker. Throws Error if that cannot begin, or does not end.
Reply explain(const Settings& settings, const Options& options, const Question& question);

}  // namespace bunraku::preview
