#pragma once

#include <string>
#include <string_view>

#include "preview/diff/outline.h"

namespace bunraku::preview {

/// Fills in the `alerts` and `counts` of `outline`.
void add_summary(Outline& outline, const FleetDifference& difference);

/// The first line of a failure or change, which need not be printable.
std::string heading_of(const FleetDifference& difference, Concern concern, uint32_t member);
/// `+`, `-`, `~`, `!` or `?`.
char mark_of(const FleetDifference& difference, const Cluster& cluster);
std::string_view title_of(UpgradeCause::Kind cause);
/// `text`, or if it is longer its first `most` characters and an ellipsis.
std::string abridged(std::string text, size_t most);

}  // namespace bunraku::preview
