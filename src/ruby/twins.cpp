#include "ruby/twins.h"

#include <algorithm>

#include "ruby/runtime.h"

namespace bunraku::ruby {
namespace {

/// The least number of elements that cross between two sweeps.
constexpr size_t kSweepInterval = 20'000;

Twins*& active_twins() {
  static Twins* twins = nullptr;
  return twins;
}

}  // namespace

Twins* Twins::active() { return active_twins(); }

Twins::~Twins() {
  for (const auto& twin : twins_) release_root(twin->root);
}

Twin* Twins::find(const Value& container) const {
  const auto found = by_cell_.find(container.identity());
  return found == by_cell_.end() ? nullptr : found->second;
}

Twin* Twins::find(RubyHandle container) const {
  const auto found = by_handle_.find(container);
  return found == by_handle_.end() ? nullptr : found->second;
}

Twin& Twins::add(Value container, RubyHandle handle, size_t weight) {
  added_since_sweep_ += 1 + (container.is_array() ? container.as_array().size() : container.as_hash().size());
  Twin& twin = *twins_.emplace_back(std::make_unique<Twin>(Twin{
      .value = std::move(container), .handle = handle, .root = add_root(handle), .weight = weight, .born = tick()}));
  by_cell_.emplace(twin.value.identity(), &twin);
  by_handle_.emplace(handle, &twin);
  return twin;
}

void Twins::update(Twin& twin, Value contents) {
  twin.value.overwrite(contents);
  // A caller may be walking the old contents, unless the container is younger than the call.
  if (twin.born < frame_.began) replaced_.push_back(std::move(contents));
}

void Twins::lend(Twin& twin) {
  if (twin.lent == frame_.began || twin.value.frozen()) return;
  twin.lent = frame_.began;
  lent_.push_back(&twin);
}

Twins::Frame Twins::enter(bool may_mutate) {
  if (frame_.began == 0) previous_ = std::exchange(active_twins(), this);
  return std::exchange(frame_, {.began = tick(), .first_lent = lent_.size(), .may_mutate = may_mutate});
}

void Twins::leave(Frame outer, bool failed) {
  const bool outermost = outer.began == 0;
  if (!failed || outermost) lent_.resize(frame_.first_lent);
  frame_ = outer;
  if (!outermost) return;
  active_twins() = previous_;
  if (added_since_sweep_ > kSweepInterval + kept_by_sweep_) drop_unreachable();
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

}  // namespace bunraku::ruby
