#include "ruby/crossing.h"

#include <algorithm>
#include <cmath>

#include "ruby/rich_values.h"
#include "ruby/runtime.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/byte_string.h"

namespace bunraku::ruby {
namespace {

/// Above this weight a container is large.
constexpr size_t kSmallWeight = 512;
/// The weight that `publish_changes` compares.
constexpr size_t kPublishedWeight = 2048;
constexpr size_t kBytesPerWeight = 256;

/// Makes Ruby objects of values.
class Exporter {
 public:
  enum class Style : uint8_t { Plain, Legacy };

  explicit Exporter(Style style) : style_(style), twins_(style == Style::Plain ? Twins::active() : nullptr) {}

  RubyHandle lend(const Value& value) {
    const RubyHandle handle = convert(value, false);
    if (twins_ != nullptr && (value.is_array() || value.is_hash())) twins_->lend(*twins_->find(value));
    return handle;
  }

 private:
  RubyHandle convert(const Value& value, bool frozen) {
    ++weight_;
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

  RubyHandle string(const Value& value, bool frozen) {
    const std::string_view text = value.as_string();
    weight_ += text.size() / kBytesPerWeight;
    const RubyHandle handle = (is_byte_string(value) ? ruby_.new_bytes : ruby_.new_string)(text.data(), text.size());
    if (frozen) ruby_.freeze(handle);
    return handle;
  }

  RubyHandle container(const Value& value) {
    if (const Twin* twin = twins_ != nullptr ? twins_->find(value) : nullptr) {
      weight_ += twin->weight;
      return twin->handle;
    }
    check_stack();
    const size_t weight_before = weight_;
    const bool frozen = value.frozen() && style_ == Style::Plain;
    const RubyHandle handle = value.is_array() ? array(value.as_array(), frozen) : hash(value.as_hash(), frozen);
    if (frozen) ruby_.freeze(handle);
    if (twins_ != nullptr) twins_->add(value, handle, weight_ - weight_before);
    return handle;
  }

  RubyHandle array(const Array& elements, bool frozen) {
    const Pinned result(ruby_.new_array(elements.size()));
    for (const Value& element : elements) ruby_.push(result, convert(element, frozen));
    return result;
  }

  RubyHandle hash(const Hash& entries, bool frozen) {
    const Pinned result(ruby_.new_hash());
    for (const auto& entry : entries) {
      const Pinned key(convert(entry.key, frozen));
      settle(ruby_.store(result, key, convert(entry.value, frozen)));
    }
    return result;
  }

  const RubyPlugin& ruby_ = plugin();
  Style style_;
  Twins* twins_;
  size_t weight_ = 0;
};

/// Makes values of Ruby objects, and brings the native side of each twin that it meets up to date.
class Importer {
 public:
  explicit Importer(bool compare_large)
      : compare_large_(compare_large), began_(twins_ != nullptr ? twins_->tick() : 0) {}

  /// Ruby still holds what it hands over, and may go on to change it.
  Value borrow(RubyHandle handle) {
    Value value = convert(handle, Value());
    if (twins_ == nullptr || !(value.is_array() || value.is_hash())) return value;
    if (Twin* twin = twins_->find(value)) twins_->lend(*twin);
    return value;
  }

  void refresh(Twin& twin) {
    const bool skipped = twin.value.frozen() || (twin.weight > kSmallWeight && !compare_large_);
    if (skipped || twin.compared == began_) {
      weight_ += twin.weight;
      return;
    }
    if (twin.entered == began_)
      throw Error("ruby-value-cyclic", "Ruby code made an array or hash that contains itself");
    twin.entered = began_;
    const size_t weight_before = weight_;
    Value contents = read_container(twin.handle, twin.value);
    if (contents.identity() != twin.value.identity()) twins_->update(twin, std::move(contents));
    twin.weight = weight_ - weight_before;
    twin.compared = began_;
  }

 private:
  /// Gives `previous` itself if the object still stands for it.
  Value convert(RubyHandle handle, const Value& previous) {
    ++weight_;
    switch (ruby_.shape(handle)) {
      case kRubyNil: return {};
      case kRubyTrue: return Value::boolean(true);
      case kRubyFalse: return Value::boolean(false);
      case kRubyInteger: return Value::integer(ruby_.integer(handle));
      case kRubyFloat: return Value::floating(ruby_.floating(handle));
      case kRubyString: return string(string_bytes(handle), false, previous);
      case kRubyBytes: return string(string_bytes(handle), true, previous);
      case kRubyArray:
      case kRubyHash: return container(handle);
      case kRubyNative: return unwrap_native(handle);
      default: {
        Value rich = rich_from_ruby(handle);
        return rich == previous ? previous : rich;
      }
    }
  }

  Value string(std::string_view text, bool binary, const Value& previous) {
    weight_ += text.size() / kBytesPerWeight;
    if (previous == text && is_byte_string(previous) == binary) return previous;
    return binary ? byte_string(text) : Value::string(text);
  }

  Value container(RubyHandle handle) {
    if (Twin* twin = twins_ != nullptr ? twins_->find(handle) : nullptr) {
      refresh(*twin);
      return twin->value;
    }
    const size_t weight_before = weight_;
    Value value = read_container(handle, Value());
    if (twins_ != nullptr) twins_->add(value, handle, weight_ - weight_before).compared = began_;
    return value;
  }

  /// The element of an array, or the key or value of a hash, at a position as `parts_of` counts them.
  static const Value& part_at(const Value& container, size_t position) {
    if (container.is_array()) return container.as_array()[position];
    const Hash::Entry& entry = container.as_hash().entry(position / 2);
    return position % 2 == 0 ? entry.key : entry.value;
  }

  static size_t count_parts(const Value& container) {
    if (container.is_undef()) return 0;
    return container.is_array() ? container.as_array().size() : 2 * container.as_hash().size();
  }

  static bool unchanged(const Value& now, const Value& before) {
    if (now.kind() != before.kind() || now.identity() != before.identity()) return false;
    if (now.is_float() && std::isnan(now.as_number())) return std::isnan(before.as_number());
    return now.identity() != nullptr || now == before;
  }

  Value read_container(RubyHandle container, const Value& previous) {
    check_stack();
    const Pinned handle(container);
    const std::vector<RubyHandle> handles = parts_of(handle);
    const size_t known = count_parts(previous);
    bool changed = previous.is_undef() || handles.size() != known;
    Array parts;
    parts.reserve(handles.size());
    for (size_t i = 0; i < handles.size(); ++i) {
      parts.push_back(i < known ? convert(handles[i], part_at(previous, i)) : convert(handles[i], Value()));
      changed = changed || !unchanged(parts.back(), part_at(previous, i));
    }
    if (!changed) return previous;
    if (ruby_.shape(handle) == kRubyArray) return Value::array(std::move(parts));
    Hash entries;
    entries.reserve(parts.size() / 2);
    for (size_t i = 0; i < parts.size(); i += 2) entries.set(std::move(parts[i]), std::move(parts[i + 1]));
    return Value::hash(std::move(entries));
  }

  const RubyPlugin& ruby_ = plugin();
  Twins* twins_ = Twins::active();
  bool compare_large_;
  uint64_t began_;
  size_t weight_ = 0;
};

}  // namespace

RubyHandle to_ruby(const Value& value) { return Exporter(Exporter::Style::Plain).lend(value); }

RubyHandle to_ruby_array(std::span<const Value> values) {
  const Pinned list(plugin().new_array(values.size()));
  for (const Value& value : values) plugin().push(list, to_ruby(value));
  return list;
}

RubyHandle to_legacy_arguments(std::span<const Value> values) {
  Exporter exporter(Exporter::Style::Legacy);
  const Pinned list(plugin().new_array(values.size()));
  for (const Value& value : values) plugin().push(list, value.is_undef() ? new_string("") : exporter.lend(value));
  return list;
}

Array from_ruby(std::span<const RubyHandle> handles) {
  Importer importer(Twins::active() != nullptr && Twins::active()->call_may_mutate());
  Array values;
  values.reserve(handles.size());
  for (const RubyHandle handle : handles) values.push_back(importer.borrow(handle));
  return values;
}

Loan::Loan(Twins* twins, bool may_mutate) : twins_(twins) {
  if (twins_ != nullptr) outer_ = twins_->enter(may_mutate);
}

Loan::~Loan() {
  if (twins_ != nullptr) twins_->leave(outer_, !closed_);
}

Value Loan::close(RubyHandle result) {
  const Pinned pinned(result);
  Importer importer(twins_ != nullptr && twins_->call_may_mutate());
  // Comparing may lend more, so the list is walked by position.
  for (size_t i = 0; twins_ != nullptr && i < twins_->lent().size(); ++i) importer.refresh(*twins_->lent()[i]);
  Value value = importer.borrow(pinned);
  closed_ = true;
  return value;
}

void publish_changes() {
  Twins* twins = Twins::active();
  if (twins == nullptr || !twins->call_may_mutate()) return;
  Importer importer(false);
  size_t spent = 0;
  for (size_t i = twins->lent().size(); i-- > 0 && spent < kPublishedWeight;) {
    Twin& twin = *twins->lent()[i];
    spent += 1 + std::min(twin.weight, kSmallWeight);
    importer.refresh(twin);
  }
}

bool may_mutate(std::string_view code) {
  // Methods with a bang, `<<`, assignment to an index, the other mutators, and ways to reach code that is elsewhere.
  static const Regex& mutation = Regex::get(
      R"(\w!(?!=)|[\w)\]]<<|<<(?![-~]?['"]?[A-Z])|\]\s*[-+*/%|&]*=(?![=~>])|)"
      R"([.:]\s*(?:append|clear|concat|delete\w*|fill|insert|)"
      R"(keep_if|pop|prepend|push|replace|setbyte|shift|store|unshift|update|\[\]=)(?!\w)|send|eval|require_relative|Puppet_?X)");
  return utf8::find_invalid(code).has_value() || mutation.matches(code);
}

}  // namespace bunraku::ruby
