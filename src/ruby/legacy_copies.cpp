#include "ruby/legacy_copies.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ruby/conversion.h"
#include "ruby/runtime.h"
#include "ruby/twins.h"
#include "ruby/vm.h"
#include "support/stack_guard.h"
#include "value/twinned.h"

namespace bunraku::ruby {
namespace {

/// The fewest elements of a container whose copy is kept.
constexpr size_t kLargeArgument = 16;
constexpr size_t kMostKept = 8;

}  // namespace

LegacyCopies::Arguments::Arguments(LegacyCopies& copies, RubyHandle function, std::span<const Value> values)
    : copies_(copies), function_(function), list_(plugin().new_array(values.size())) {
  // The destructor then allocates nothing.
  copies_.kept_.reserve(kMostKept);
  const Pinned list(list_);
  for (const Value& value : values) plugin().push(list, value.is_undef() ? new_string("") : copy_of(value));
}

LegacyCopies::Arguments::~Arguments() {
  if (copy_.is_undef()) return;
  std::vector<Kept>& kept = copies_.kept_;
  if (kept.size() == kMostKept) kept.erase(kept.begin());
  kept.push_back({function_, std::move(original_), std::move(copy_)});
}

RubyHandle LegacyCopies::Arguments::copy_of(const Value& value) {
  if (!copy_.is_undef() || !(value.is_array() || value.is_hash()) || container_size(value) < kLargeArgument) {
    return to_legacy(value);
  }
  Value kept = copies_.take(function_, value);
  const bool serves = !kept.is_undef() && copies_.is_untouched_copy(Object::from(kept)->handle(), value);
  copy_ = serves ? std::move(kept) : Value::make<Object>(to_legacy(value));
  original_ = value;
  return Object::from(copy_)->handle();
}

Value LegacyCopies::take(RubyHandle function, const Value& original) {
  const auto found = std::ranges::find_if(kept_, [&](const Kept& one) {
    return one.function == function && one.original.identity() == original.identity();
  });
  if (found == kept_.end()) return {};
  Value copy = std::move(found->copy);
  kept_.erase(found);
  return copy;
}

bool LegacyCopies::is_untouched_copy(RubyHandle copy, const Value& original) const {
  const RubyShape shape = plugin().shape(copy);
  switch (original.kind()) {
    case Kind::Undef:
    case Kind::Boolean: return copy == to_legacy(original);
    case Kind::Integer: return shape == kRubyInteger && plugin().integer(copy) == original.as_integer();
    case Kind::String:
      return shape == (is_byte_string(original) ? kRubyBytes : kRubyString) && original == string_bytes(copy);
    case Kind::Array:
    case Kind::Hash: break;
    default: return false;
  }
  // One that has a twin was handed back to the manifest, as a variable or a parameter.
  if (shape != (original.is_array() ? kRubyArray : kRubyHash) || twins_.find(copy) != nullptr) return false;
  if (!plugin().is_plain(copy)) return false;
  check_stack();
  const ContainerParts parts(original);
  const std::vector<RubyHandle> handles = parts_of(copy);
  if (handles.size() != parts.size()) return false;
  for (size_t i = 0; i < handles.size(); ++i) {
    if (!is_untouched_copy(handles[i], parts[i])) return false;
    // A hash freezes its keys.
    const bool is_key = original.is_hash() && i % 2 == 0;
    if (parts[i].is_string() && !is_key && !plugin().is_plain(handles[i])) return false;
  }
  return true;
}

}  // namespace bunraku::ruby
