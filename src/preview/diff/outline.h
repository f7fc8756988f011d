#pragma once

#include <optional>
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

  /// A failure or a change, as it is on some nodes.
  struct Item {
    std::string heading;
    std::string location;
    NodeSet nodes;
    std::string node_summary;
    std::vector<std::string> classes;
    std::vector<Line> lines;
  };

  /// A Cluster.
  struct Entry {
    size_t rank = 0;  ///< Its position among the clusters, and so by importance.
    Concern concern = Concern::Resource;
    char mark = ' ';                   ///< `+`, `-`, `~`, `!` or `?`.
    std::string_view kind;             ///< A word or two, such as "added" or "restart".
    Item example;                      ///< With the nodes of the whole cluster.
    std::string cause;                 ///< In an upgrade of Puppet, if there is more to say than its section's title.
    bool is_same_edit = false;         ///< Whether its variants are other resources that change in the same way.
    std::string note;                  ///< If there are several variants, how they relate.
    std::vector<std::string> samples;  ///< A line about each of the next few variants.
    std::vector<Item> variants;        ///< All of them, if there are several and the outline is whole.
  };

  struct Section {
    std::string title;
    std::vector<Entry> entries;
  };

  /// A line of the summary.
  struct Headline {
    char mark = ' ';
    std::string words;           ///< Ours, and free of markup.
    std::string subject;         ///< The site's own text, which follows a colon. It may be empty.
    std::optional<size_t> rank;  ///< Of the entry that says more.
  };

  std::string title;
  /// Nodes that stop compiling, restarts, removals and new cycles: a few of each.
  std::vector<Headline> alerts;
  /// The rest of the summary. The first counts the nodes.
  std::vector<Headline> counts;
  std::vector<Section> sections;  ///< None is empty.
};

/// Unless it is to be `whole`, long diffs and lines are cut, a cluster shows only by example, and nodes that fail on
/// both sides are only in the summary.
Outline outline_of(const FleetDifference& difference, bool whole);

}  // namespace bunraku::preview
