#pragma once

#include <string>
#include <vector>

#include "preview/diff/fleet_difference.h"

namespace bunraku::preview {

/// A FleetDifference in words, which the terminal, Markdown and HTML only lay out. Every string is one printable line.
struct Outline {
  struct Line {
    std::string text;
    bool is_of_diff = false;  ///< If so, `text` starts with `+`, `-`, `@`, a backslash or a space.
  };

  struct Entry {
    char mark = ' ';  ///< `+`, `-`, `~`, `!` or `?`.
    std::string heading;
    std::string location;
    NodeSet nodes;
    std::string node_summary;
    std::vector<Line> lines;
  };

  struct Section {
    std::string title;
    std::vector<Entry> entries;
  };

  std::string title;
  std::vector<Section> sections;  ///< None is empty.
  std::string summary;
};

/// Unless it is to be `whole`, long diffs are cut, and of a resource that changes in many ways only a few are shown.
Outline outline_of(const FleetDifference& difference, bool whole);

}  // namespace bunraku::preview
