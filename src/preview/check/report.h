#pragma once

#include <optional>
#include <string>

#include "preview/check/baseline.h"
#include "preview/check/findings.h"

namespace bunraku::preview {

/// What `check` has to say.
struct CheckReport {
  Findings findings;  ///< Without those that the baseline accepts.
  std::optional<Baseline::Outcome> baseline;

  /// Each finding starts with a line `FILE:LINE: error: MESSAGE [kind]`, which editors can follow.
  std::string to_text() const;
  Value to_data() const;
  /// SARIF 2.1.0, with paths from the top of git's working tree.
  Value to_sarif() const;
};

/// "data/a.yaml: unread-key ntp::server".
std::string describe_entry(const Baseline::Key& key);

}  // namespace bunraku::preview
