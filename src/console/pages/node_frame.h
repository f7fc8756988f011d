#pragma once

#include "console/widgets.h"

namespace bunraku::console {

/// What is above each of the pages about the node in the field `name`.
class NodeFrame {
 public:
  /// Throws NotFound.
  explicit NodeFrame(const Visit& visit);

  const NodeStatus& status() const { return status_; }
  const std::string& name() const { return status_.name; }
  const std::optional<NodeFacts>& facts() const { return facts_; }
  /// Another of the node's pages.
  Url url(std::string_view page) const { return node_url(name()).at(page); }

  /// `content` below the node's heading and tabs. `tab` is the page that is marked there.
  Page page(std::string_view tab, const Html& content) const;

 private:
  Html summary() const;

  const Visit& visit_;
  NodeStatus status_;
  std::optional<NodeFacts> facts_;
};

}  // namespace bunraku::console
