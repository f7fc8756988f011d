#include "ruby/twins.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "ruby/runtime.h"
#include "ruby/twin_reads.h"
#include "support/error.h"
#include "support/log.h"
#include "value/twinned.h"

namespace bunraku::ruby {
namespace {

/// The least number of elements that cross between two sweeps.
constexpr size_t kSweepInterval = 20'000;

std::vector<Twins*>& all_twin_tables() {
  static auto* const tables = new std::vector<Twins*>();
  return *tables;
}

uintptr_t address_of(const Value& container) { return reinterpret_cast<uintptr_t>(container.identity()); }

}  // namespace

size_t TwinIndex::position_of(uintptr_t address) const {
  constexpr uint64_t kScatter = 0x9E3779B97F4A7C15;
  for (size_t at = (address * kScatter) >> 32;; ++at) {
    const size_t position = at & (slots_.size() - 1);
    if (slots_[position].twin == nullptr || slots_[position].address == address) return position;
  }
}

void TwinIndex::add(uintptr_t address, Twin* twin) {
  if (size_ * 2 >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.twin != nullptr) slots_[position_of(slot.address)] = slot;
    }
  }
  Slot& slot = slots_[position_of(address)];
  if (slot.twin != nullptr) return;
  slot = {address, twin};
  ++size_;
}

void TwinIndex::clear() {
  slots_.assign(std::min(slots_.size(), std::bit_ceil(kFewestSlots + (2 * size_))), Slot());
  size_ = 0;
}

Twin* Twins::find_anywhere(const Value& container) {
  const std::vector<Twins*>& tables = all_twin_tables();
  for (size_t position = tables.size(); position-- > 0;) {
    if (Twin* twin = tables[position]->find(container)) return twin;
  }
  return nullptr;
}

Twins::Twins() { all_twin_tables().push_back(this); }

Twins::~Twins() {
  catch_up();
  std::erase(all_twin_tables(), this);
  for (const auto& twin : twins_) {
    if (find_anywhere(twin->value) == nullptr) clear_twinned(twin->value);
    release_root(twin->root);
  }
}

Twin* Twins::find(const Value& container) const { return by_cell_.find(address_of(container)); }

Twin* Twins::find(RubyHandle container) const { return by_handle_.find(container); }

void Twins::add(Value container, RubyHandle handle) {
  added_since_sweep_ += 1 + container_size(container);
  if (!container.frozen()) set_twinned(container, twin_reader());
  Twin& twin = *twins_.emplace_back(std::make_unique<Twin>(Twin{.table = this,
                                                                .value = std::move(container),
                                                                .handle = handle,
                                                                .root = add_root(handle),
                                                                .compared = ruby_turn()}));
  index(twin);
}

void Twins::index(Twin& twin) {
  by_cell_.add(address_of(twin.value), &twin);
  by_handle_.add(twin.handle, &twin);
}

void Twins::update(Twin& twin, Value contents) {
  twin.value.overwrite(contents);
  set_twinned(twin.value, twin_reader());
  // A caller may be walking the old contents.
  replaced_.push_back(std::move(contents));
}

void Twins::sweep_if_due() {
  if (added_since_sweep_ > kSweepInterval + kept_by_sweep_ && !is_reading_twin()) drop_unreachable();
}

/// Without this, merging into a hash in a loop would keep every version of it until the compile ends.
void Twins::drop_unreachable() {
  for (size_t position = twins_.size(); position-- > 0;) {
    std::unique_ptr<Twin>& twin = twins_[position];
    if (!twin->value.identity()->has_one_holder()) continue;
    release_root(twin->root);
    twin.reset();
  }
  if (std::erase(twins_, nullptr) > 0) {
    by_cell_.clear();
    by_handle_.clear();
    for (const auto& twin : twins_) index(*twin);
  }
  kept_by_sweep_ = twins_.size();
  added_since_sweep_ = 0;
}

/// A catalog has copies of most containers, but shares those inside a Sensitive or a Deferred.
void Twins::catch_up() noexcept {
  drop_unreachable();
  // Reading may add twins, which are up to date.
  for (size_t position = twins_.size(); position-- > 0;) {
    try {
      refresh_twin(*twins_[position]);
    } catch (const Error& error) {
      log::warning(error.summary());
    } catch (...) {
      return;  // The compile has passed a limit, and failed.
    }
  }
}

}  // namespace bunraku::ruby
