#pragma once

#include <string>
#include <vector>

#include "deploy/branches.h"

namespace bunraku {

struct DisplayOptions {
  std::vector<std::string> environments;  ///< Empty for all.
  bool modules = false;
  bool detail = false;
  bool fetch = false;
};

/// What `r10k deploy display` shows. Keys and states are YamlSymbols, as r10k writes them.
Value describe_deployment(const Sources& sources, const R10kConfig& config, const DisplayOptions& options);

}  // namespace bunraku
