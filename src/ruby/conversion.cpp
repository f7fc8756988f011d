#include "ruby/conversion.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

#include "facts/unresolved.h"
#include "ruby/rich_values.h"
#include "ruby/runtime.h"
#include "ruby/twins.h"
#include "ruby/vm.h"
#include "support/ranges.h"
#include "support/scoped_value.h"
#include "support/stack_guard.h"
#include "value/twinned.h"

namespace bunraku::ruby {
namespace {

/// Makes Ruby objects of values.
class Exporter {
 public:
  enum class Style : uint8_t { Plain, Legacy, Psych };

  explicit Exporter(Style style) : style_(style), twins_(style == Style::Plain ? Twins::active() : nullptr) {}

  RubyHandle convert(const Value& value, bool frozen = false) {
    const bool aliased = style_ == Style::Psych && value.identity() != nullptr && !value.identity()->has_one_holder();
    return aliased ? shared_object(value) : new_object(value, frozen);
  }

 private:
  /// Keys are frozen, so the hashes of a table can share them. These live on the stack, where the collector looks.
  using RecentKeys = std::array<RubyHandle, 128>;
  /// A container with fewer elements is no table.
  static constexpr size_t kFewestRows = 8;

  RubyHandle shared_object(const Value& value) {
    auto found = shared_.find(value.identity());
    if (found == shared_.end())
      found = shared_.emplace(value.identity(), Value::make<Object>(new_object(value, false))).first;
    return Object::from(found->second)->handle();
  }

  RubyHandle new_object(const Value& value, bool frozen) {
    switch (value.kind()) {
      case Kind::Undef: return ruby_.nil;
      case Kind::Default: return intern("default");
      case Kind::Boolean: return value.as_boolean() ? ruby_.true_value : ruby_.false_value;
      case Kind::Integer: return ruby_.new_integer(value.as_integer());
      case Kind::Float: return ruby_.new_float(value.as_number());
      case Kind::String: return string(value, frozen);
      case Kind::Array:
      case Kind::Hash: return container(value);
      default: return style_ == Style::Legacy ? rich_to_legacy(value) : rich_to_ruby(value);
    }
  }

  RubyHandle key(const Value& value, bool frozen) {
    if (!value.is_string()) return convert(value, frozen);
    if (recent_keys_ == nullptr || is_byte_string(value)) return string(value, frozen);
    RubyHandle& recent = (*recent_keys_)[value.hash_code() % recent_keys_->size()];
    if (recent == 0 || string_bytes(recent) != value.as_string()) recent = string(value, frozen);
    return recent;
  }

  RubyHandle string(const Value& value, bool frozen) {
    const std::string_view text = value.as_string();
    const RubyHandle handle = (is_byte_string(value) ? ruby_.new_bytes : ruby_.new_string)(text.data(), text.size());
    if (frozen) ruby_.freeze(handle);
    return handle;
  }

  RubyHandle container(const Value& value) {
    if (const Twin* twin = twins_ != nullptr ? twins_->find(value) : nullptr) return twin->handle;
    check_stack();
    const bool frozen = value.frozen() && style_ == Style::Plain;
    const bool is_table = recent_keys_ == nullptr && container_size(value) >= kFewestRows;
    const RubyHandle handle = is_table ? table(value, frozen) : filled(value, frozen);
    if (frozen && value.is_hash() && value.as_hash().contains(facts::kUnresolvedFacts)) guard_unresolved(handle);
    if (frozen) ruby_.freeze(handle);
    if (twins_ != nullptr) twins_->add(value, handle);
    return handle;
  }

  [[gnu::noinline]] static void guard_unresolved(RubyHandle facts) {
    const Pinned pinned(facts);
    invoke(find_constant("Bunraku::UnresolvedFacts"), "guard", {pinned});
  }

  // Inlined, its keys would be in the frame of every level.
  [[gnu::noinline]] RubyHandle table(const Value& value, bool frozen) {
    RecentKeys keys{};
    const ScopedValue<RecentKeys*> sharing(recent_keys_, &keys);
    return filled(value, frozen);
  }

  RubyHandle filled(const Value& value, bool frozen) {
    return value.is_array() ? array(value.as_array(), frozen) : hash(value.as_hash(), frozen);
  }

  RubyHandle array(const Array& elements, bool frozen) {
    const Pinned result(ruby_.new_array(elements.size()));
    for (const Value& element : elements) ruby_.push(result, convert(element, frozen));
    return result;
  }

  RubyHandle hash(const Hash& entries, bool frozen) {
    const Pinned result(ruby_.new_hash());
    for (const auto& entry : entries) {
      const Pinned name(key(entry.key, frozen));
      settle(ruby_.store(result, name, convert(entry.value, frozen)));
    }
    return result;
  }

  const RubyPlugin& ruby_ = plugin();
  Style style_;
  Twins* twins_;
  RecentKeys* recent_keys_ = nullptr;
  std::unordered_map<const Cell*, Value> shared_;  ///< Each is an Object.
};

Value string_from_ruby(RubyHandle string, bool binary, const Value& previous) {
  const std::string_view text = string_bytes(string);
  if (previous == text && is_byte_string(previous) == binary) return previous;
  return binary ? byte_string(text) : Value::string(text);
}

Value container_from_ruby(RubyHandle container) {
  Twins* twins = Twins::active();
  if (const Twin* twin = twins != nullptr ? twins->find(container) : nullptr) return twin->value;
  const Pinned handle(container);
  Value value = contents_from_ruby(handle, Value());
  if (twins != nullptr) twins->add(value, handle);
  return value;
}

bool is_same_part(const Value& now, const Value& before) {
  if (now.kind() != before.kind() || now.identity() != before.identity()) return false;
  // By their bits, since NaN differs from itself and 0.0 equals -0.0.
  if (now.is_float()) return std::bit_cast<uint64_t>(now.as_number()) == std::bit_cast<uint64_t>(before.as_number());
  return now.identity() != nullptr || now == before;
}

Value container_of_parts(RubyShape shape, Array parts) {
  if (shape == kRubyArray) return Value::array(std::move(parts));
  Hash entries;
  entries.reserve(parts.size() / 2);
  for (size_t i = 0; i < parts.size(); i += 2) entries.set(std::move(parts[i]), std::move(parts[i + 1]));
  return Value::hash(std::move(entries));
}

}  // namespace

RubyHandle to_ruby(const Value& value) { return Exporter(Exporter::Style::Plain).convert(value); }

RubyHandle to_ruby_array(std::span<const Value> values) {
  const Pinned list(plugin().new_array(values.size()));
  for (const Value& value : values) plugin().push(list, to_ruby(value));
  return list;
}

RubyHandle to_legacy(const Value& value) { return Exporter(Exporter::Style::Legacy).convert(value); }

RubyHandle to_psych(const Value& document) { return Exporter(Exporter::Style::Psych).convert(document); }

Value from_ruby(RubyHandle object, const Value& previous) {
  const RubyPlugin& ruby = plugin();
  switch (ruby.shape(object)) {
    case kRubyNil: return {};
    case kRubyTrue: return Value::boolean(true);
    case kRubyFalse: return Value::boolean(false);
    case kRubyInteger: return Value::integer(ruby.integer(object));
    case kRubyFloat: return Value::floating(ruby.floating(object));
    case kRubyString: return string_from_ruby(object, false, previous);
    case kRubyBytes: return string_from_ruby(object, true, previous);
    case kRubyArray:
    case kRubyHash: return container_from_ruby(object);
    case kRubyNative: return unwrap_native(object);
    default: {
      const Pinned pinned(object);
      Value rich = rich_from_ruby(pinned);
      return rich == previous ? previous : rich;
    }
  }
}

Array from_ruby(std::span<const RubyHandle> handles) {
  return vector_of<Value>(handles, [](RubyHandle handle) { return from_ruby(handle); });
}

Value contents_from_ruby(RubyHandle container, const Value& previous) {
  check_stack();
  const std::vector<RubyHandle> handles = parts_of(container);
  const ContainerParts known(previous);
  const auto read = [&](size_t i) {
    return i < known.size() ? from_ruby(handles[i], known[i]) : from_ruby(handles[i]);
  };
  size_t alike = 0;
  while (alike < std::min(handles.size(), known.size()) && is_same_part(read(alike), known[alike])) ++alike;
  if (!previous.is_undef() && alike == handles.size() && alike == known.size()) return previous;
  Array parts;
  parts.reserve(handles.size());
  for (size_t i = 0; i < handles.size(); ++i) parts.push_back(i < alike ? known[i] : read(i));
  return container_of_parts(plugin().shape(container), std::move(parts));
}

}  // namespace bunraku::ruby
