#include "ruby/twin_reads.h"

#include <unordered_set>

#include "ruby/conversion.h"
#include "ruby/runtime.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "value/sensitive.h"

namespace bunraku::ruby {
namespace {

struct Turns {
  uint64_t current = 1;
  bool paused = false;
};

Turns& turns() {
  static Turns state;
  return state;
}

/// While this lasts, the container gives the contents that it has, and the turn stands still: converting a rich value
/// calls Ruby, which must not put every other twin in doubt again.
struct Reading {
  Twin& twin;
  Twins::Use use = twin.table->use();
  ScopedValue<bool> being_read{twin.being_read, true};
  ScopedValue<bool> paused{turns().paused, true};
};

bool is_in_doubt(const Twin& twin) {
  return twin.compared != turns().current && !twin.being_read && is_twinned(twin.value);
}

/// Values are counted, so one that held itself would never be freed, and every walk over it would be endless.
class CycleCheck {
 public:
  explicit CycleCheck(const Value& container) : container_(container) {}

  /// Looks below those parts of `contents` that the container does not have at the same position.
  void check_new_parts(const Value& contents) {
    const ContainerParts before(container_);
    const ContainerParts now(contents);
    for (size_t i = 0; i < now.size(); ++i) {
      if (i >= before.size() || now[i].identity() != before[i].identity()) check(now[i]);
    }
  }

 private:
  void check(const Value& part) {
    if (const auto* secret = part.get_if<Sensitive>()) return check(secret->unwrap());
    if (part.frozen() || !seen_.insert(part.identity()).second) return;
    if (part.identity() == container_.identity()) {
      throw Error("ruby-value-cyclic", "Ruby code made an array or hash that contains itself");
    }
    check_stack();
    const ContainerParts parts(part);
    for (size_t i = 0; i < parts.size(); ++i) check(parts[i]);
  }

  const Value& container_;
  std::unordered_set<const Cell*> seen_;
};

Twin& twin_of(const Value& container) {
  Twin* twin = Twins::find_anywhere(container);
  assert(twin != nullptr);
  return *twin;
}

std::optional<Value> find_held_part(const Value& container, const Value& key) {
  if (container.is_hash()) {
    const Value* found = container.as_hash().find(key);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  const auto position = static_cast<size_t>(key.as_integer());
  return position < container.as_array().size() ? std::optional(container.as_array()[position]) : std::nullopt;
}

std::optional<Value> find_twinned_part(const Value& container, const Value& key) {
  Twin& twin = twin_of(container);
  // Ruby and we may differ on which other keys are equal.
  if (!is_in_doubt(twin) || !(key.is_string() || key.is_integer())) return find_held_part(container, key);
  const Reading reading{twin};
  const Pinned ruby_key(to_ruby(key));
  const Pinned part(settle(plugin().find_part(twin.handle, ruby_key)));
  if (part == plugin().absent) return std::nullopt;
  return from_ruby(part, find_held_part(container, key).value_or(Value()));
}

size_t twinned_size(const Value& container) {
  return plugin().count_parts(twin_of(container).handle) / (container.is_hash() ? 2 : 1);
}

}  // namespace

uint64_t ruby_turn() { return turns().current; }

void note_ruby_ran() {
  if (!turns().paused) ++turns().current;
}

bool is_reading_twin() { return turns().paused; }

const TwinReader& twin_reader() {
  static constexpr TwinReader kReader{.refresh = [](const Value& container) { refresh_twin(twin_of(container)); },
                                      .size = twinned_size,
                                      .find = find_twinned_part};
  return kReader;
}

void refresh_twin(Twin& twin) {
  if (!is_in_doubt(twin)) return;
  const Reading reading{twin};
  Value contents = contents_from_ruby(twin.handle, twin.value);
  if (contents.identity() != twin.value.identity()) {
    CycleCheck(twin.value).check_new_parts(contents);
    twin.table->update(twin, std::move(contents));
  }
  twin.compared = ruby_turn();
}

}  // namespace bunraku::ruby
