#include "support/symbol.h"

#include <deque>
#include <utility>
#include <vector>

namespace bunraku {
namespace {

/// Open addressing with the hash in the slot, so that a search reads only the string that it finds.
class SymbolTable {
 public:
  const std::string* intern(std::string_view text) {
    const size_t hash = std::hash<std::string_view>()(text);
    Slot& slot = slot_for(hash, text);
    if (slot.text != nullptr) return slot.text;
    slot = {hash, &texts_.emplace_back(text)};
    if (texts_.size() * 2 > slots_.size()) grow();
    return &texts_.back();
  }

 private:
  struct Slot {
    size_t hash = 0;
    const std::string* text = nullptr;
  };

  /// The slot that holds `text`, or the free one where it belongs.
  Slot& slot_for(size_t hash, std::string_view text) {
    for (size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.text == nullptr || (slot.hash == hash && *slot.text == text)) return slot;
    }
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    for (const Slot& slot : old) {
      if (slot.text != nullptr) slot_for(slot.hash, *slot.text) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2048);
  std::deque<std::string> texts_;
};

}  // namespace

Symbol::Symbol(std::string_view text) {
  // Never destroyed: symbols stay valid while other statics are torn down, and exit is quicker.
  static auto* const table = new SymbolTable;
  if (!text.empty()) text_ = table->intern(text);
}

}  // namespace bunraku
