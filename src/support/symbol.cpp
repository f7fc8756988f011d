#include "support/symbol.h"

#include "support/string_map.h"

namespace bunraku {

Symbol::Symbol(std::string_view text) {
  // Never destroyed: symbols stay valid while other statics are torn down, and exit is quicker.
  static auto* const table = new StringSet(4096);
  if (text.empty()) return;
  const auto found = table->find(text);
  text_ = found != table->end() ? &*found : &*table->emplace(text).first;
}

}  // namespace bunraku
