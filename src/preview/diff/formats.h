#pragma once

#include <string>

#include "preview/diff/outline.h"

namespace bunraku::preview {

std::string outline_as_text(const Outline& outline);
/// It stays within what GitHub takes in a comment, by cutting what is least important, and says what it cut.
std::string outline_as_markdown(const Outline& outline);
/// One page that loads nothing. `nodes` are the names that the entries' node sets refer to.
std::string outline_as_html(const Outline& outline, const std::vector<std::string>& nodes);
/// Everything, as plain data; docs/previews.md has the fields.
Value difference_as_data(const FleetDifference& difference);

}  // namespace bunraku::preview
