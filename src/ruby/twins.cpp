#include "ruby/twins.h"

#include "ruby/runtime.h"
#include "ruby/twin_reads.h"
#include "support/error.h"
#include "support/log.h"
#include "support/ranges.h"
#include "value/twinned.h"

namespace bunraku::ruby {
namespace {

/// The least number of elements that cross between two sweeps.
constexpr size_t kSweepInterval = 20'000;

std::vector<Twins*>& all_twin_tables() {
  static auto* const tables = new std::vector<Twins*>();
  return *tables;
}

}  // namespace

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

Twin* Twins::find(const Value& container) const { return value_or_empty(by_cell_, container.identity()); }

Twin* Twins::find(RubyHandle container) const { return value_or_empty(by_handle_, container); }

void Twins::add(Value container, RubyHandle handle) {
  added_since_sweep_ += 1 + container_size(container);
  if (!container.frozen()) set_twinned(container, twin_reader());
  Twin& twin = *twins_.emplace_back(std::make_unique<Twin>(Twin{.table = this,
                                                                .value = std::move(container),
                                                                .handle = handle,
                                                                .root = add_root(handle),
                                                                .compared = ruby_turn()}));
  by_cell_.emplace(twin.value.identity(), &twin);
  by_handle_.emplace(handle, &twin);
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
    by_cell_.erase(twin->value.identity());
    by_handle_.erase(twin->handle);
    release_root(twin->root);
    twin.reset();
  }
  std::erase(twins_, nullptr);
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
