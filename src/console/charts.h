#pragma once

#include <vector>

#include "console/page.h"
#include "store/health/run_history.h"

// Charts, as SVG in the page. They have no style attributes, which the content security policy forbids; and every
// figure in them is also given in words.
namespace bunraku::console {

struct Bar {
  std::string key;
  Html label;
  double size = 0;
  Html figure;
  Html share;
};

/// A row for each. `whole` is the size that fills the width.
Html bar_chart(const std::vector<Bar>& bars, double whole);

struct Share {
  std::string_view tone;  ///< As for `badge`.
  int64_t count = 0;
};

/// One bar, divided. It is only an illustration, so give the counts beside it.
Html share_bar(const std::vector<Share>& shares);

/// A row of columns for each state, each to its own scale, so that a few failures are not lost among many quiet runs.
Html runs_chart(const std::vector<health::RunCounts>& counts, EpochMillis step);

}  // namespace bunraku::console
