#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "environment/settings.h"
#include "value/value.h"

namespace bunraku {

/// What a classifier says about a node.
struct Classification {
  struct Class {
    std::string name;
    /// A Hash for a class that is declared like a resource; Undef or an empty Hash for one that is only included.
    Value parameters;
  };

  std::vector<Class> classes;
  /// Variables for the top scope. They hide facts of the same name.
  Hash parameters;
  /// Empty if the classifier leaves the choice to the node.
  std::string environment;
};

/// Asks the classifier that `node_terminus` names; `plain` says nothing. Throws Error if the classifier fails.
Classification classify_node(const Settings& settings, std::string_view node_name);

}  // namespace bunraku
