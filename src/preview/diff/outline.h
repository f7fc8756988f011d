#pragma once

#include <string>
#include <vector>

#include "preview/diff/fleet_difference.h"

namespace bunraku::preview {

/// A FleetDifference in words, which the terminal, Markdown and HTML only lay out. Every text is one printable line.
struct Outline {
  struct Line {
    enum class Sort : uint8_t { Words, Hunk, Context, Removed, Added };
    Sort sort = Sort::Words;
    std::string text;  ///< With the first character that a diff gives it.
  };

  struct Entry {
    char mark = ' ';  ///< `+`, `-`, `~`, `!` or `?`.
    std::string heading;
    std::string place;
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
