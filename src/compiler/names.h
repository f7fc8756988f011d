#pragma once

#include "support/symbol.h"

namespace bunraku {

/// The names that mean something to the compiler itself, interned once.
struct Names {
  Symbol alias{"alias"};
  Symbol before{"before"};
  Symbol caller_module_name{"caller_module_name"};
  Symbol facts{"facts"};
  Symbol module_name{"module_name"};
  Symbol name{"name"};
  Symbol notify{"notify"};
  Symbol require{"require"};
  Symbol server_facts{"server_facts"};
  Symbol settings{"settings"};
  Symbol stage{"stage"};
  Symbol tag{"tag"};
  Symbol title{"title"};
  Symbol trusted{"trusted"};
  Symbol class_type{"Class"};
  Symbol node_type{"Node"};
  Symbol stage_type{"Stage"};
};

inline const Names& names() {
  static const Names all;
  return all;
}

inline bool is_reserved_variable(Symbol name) {
  return name == names().facts || name == names().trusted || name == names().server_facts;
}

}  // namespace bunraku
