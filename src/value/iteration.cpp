#include "value/iteration.h"

#include <algorithm>

#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/twinned.h"
#include "value/type.h"
#include "value/types/shape.h"

namespace bunraku {
namespace {

/// Wide enough for the distance between any two Integers.
__extension__ using WideCount = __int128;

/// Reads by position, because module Ruby may change the array during the pass.
class ArrayCursor final : public Cursor {
 public:
  explicit ArrayCursor(Value array) : array_(std::move(array)) {}
  std::optional<Value> next() override { return array_element(array_, position_++); }

 private:
  Value array_;
  int64_t position_ = 0;
};

class PairCursor final : public Cursor {
 public:
  explicit PairCursor(Value hash) : pass_(std::move(hash)) {}

  std::optional<Value> next() override {
    const std::optional<Hash::Entry> entry = pass_.next();
    return entry ? std::optional(Value::array({entry->key, entry->value})) : std::nullopt;
  }

 private:
  HashPass pass_;
};

class CharacterCursor final : public Cursor {
 public:
  explicit CharacterCursor(Value text) : text_(std::move(text)) {}

  std::optional<Value> next() override {
    const std::string_view text = text_.as_string();
    if (offset_ >= text.size()) return std::nullopt;
    const size_t start = offset_;
    utf8::decode(text, offset_);
    return Value::string(text.substr(start, offset_ - start));
  }

 private:
  Value text_;
  size_t offset_ = 0;
};

/// From `low` up, or for a negative stride from `high` down. Both ends are included.
struct IntegerRun {
  WideCount low = 0;
  WideCount high = 0;
  WideCount stride = 1;
};

class IntegerCursor final : public Cursor {
 public:
  explicit IntegerCursor(const IntegerRun& run) : run_(run), current_(run.stride > 0 ? run.low : run.high) {}

  std::optional<Value> next() override {
    if (current_ < run_.low || current_ > run_.high) return std::nullopt;
    return Value::integer(static_cast<int64_t>(std::exchange(current_, current_ + run_.stride)));
  }

 private:
  IntegerRun run_;
  WideCount current_;
};

class SkippingCursor final : public Cursor {
 public:
  SkippingCursor(const Value& source, int64_t step) : source_(iterate(source)), step_(step) {}

  std::optional<Value> next() override {
    check_stack();
    std::optional<Value> element = source_->next();
    for (int64_t skipped = 1; skipped < step_ && source_->next();) ++skipped;
    return element;
  }

 private:
  std::unique_ptr<Cursor> source_;
  int64_t step_;
};

Value type_of_run(const IntegerRun& run) {
  if (run.high < run.low) return types::plain(Sort::Unit);
  return types::integer(static_cast<int64_t>(run.low), static_cast<int64_t>(run.high));
}

class IntegerIterator final : public Iterator {
 public:
  explicit IntegerIterator(const IntegerRun& run) : run_(run) {}

  const IntegerRun& run() const { return run_; }
  std::unique_ptr<Cursor> start() const override { return std::make_unique<IntegerCursor>(run_); }
  Value element_type() const override { return type_of_run(run_); }

 private:
  IntegerRun run_;
};

class ReverseIterator final : public Iterator {
 public:
  explicit ReverseIterator(Value source) : source_(std::move(source)) {}

  std::unique_ptr<Cursor> start() const override {
    Array elements = elements_of(source_);
    std::ranges::reverse(elements);
    return iterate(Value::array(std::move(elements)));
  }
  Value element_type() const override { return element_type_of(source_); }

 private:
  Value source_;
};

class StepIterator final : public Iterator {
 public:
  StepIterator(Value source, int64_t step) : source_(std::move(source)), step_(step) {}

  std::unique_ptr<Cursor> start() const override { return std::make_unique<SkippingCursor>(source_, step_); }
  bool pairs() const override { return step_ == 1 && iterates_pairs(source_); }
  Value element_type() const override { return element_type_of(source_); }

 private:
  Value source_;
  int64_t step_;
};

const Type* type_of_sort(const Value& value, Sort sort) {
  const Type* type = value.is(Kind::Type) ? &value.as<Type>().resolved() : nullptr;
  return type != nullptr && type->is(sort) ? type : nullptr;
}

std::optional<IntegerRun> integer_run_of(const Value& value) {
  if (value.is_integer() && value.as_integer() >= 0) return IntegerRun{0, value.as_integer() - 1};
  if (const Type* type = type_of_sort(value, Sort::Integer)) {
    const Type::Parts& bounds = type->parts();
    if (!bounds.low.is_integer() || !bounds.high.is_integer()) return std::nullopt;
    return IntegerRun{bounds.low.as_integer(), bounds.high.as_integer()};
  }
  const auto* iterator = dynamic_cast<const IntegerIterator*>(value.get_if<Iterator>());
  return iterator != nullptr ? std::optional(iterator->run()) : std::nullopt;
}

}  // namespace

bool is_iterable(const Value& value) {
  return value.is_container() || value.is_string() || value.is(Kind::Iterator) ||
         type_of_sort(value, Sort::Enum) != nullptr || integer_run_of(value);
}

std::unique_ptr<Cursor> iterate(const Value& value) {
  if (value.is_array()) return std::make_unique<ArrayCursor>(value);
  if (value.is_hash()) return std::make_unique<PairCursor>(value);
  if (value.is_string()) return std::make_unique<CharacterCursor>(value);
  // An iterator may wrap another, to any depth.
  check_stack();
  if (const auto* iterator = value.get_if<Iterator>()) return iterator->start();
  if (const Type* type = type_of_sort(value, Sort::Enum)) return iterate(Value::array(type->parts().values));
  if (const auto run = integer_run_of(value)) return std::make_unique<IntegerCursor>(*run);
  throw Error("not-iterable", "cannot iterate over {}", a_type_label(value));
}

Array elements_of(const Value& value) {
  if (value.is_array()) return value.as_array();
  Array elements;
  for (auto cursor = iterate(value); auto element = cursor->next();) elements.push_back(std::move(*element));
  return elements;
}

bool iterates_pairs(const Value& value) {
  if (!value.is(Kind::Iterator)) return value.is_hash();
  check_stack();
  return value.as<Iterator>().pairs();
}

std::string Iterator::to_string() const {
  const Value type = element_type();
  return type.is_undef() ? "Iterator-Value" : "Iterator[" + generalize(type.as<Type>())->to_string() + "]-Value";
}

Value element_type_of(const Value& iterable) {
  check_stack();
  if (iterable.is_array()) return types::variant_of_values(iterable.as_array());
  if (iterable.is_hash()) {
    const Hash& hash = iterable.as_hash();
    return types::pair_of(types::variant_of_values(hash.keys()), types::variant_of_values(hash.values()));
  }
  if (iterable.is_string()) return types::sized(Sort::String, {}, types::Size{1, 1});
  if (const auto* iterator = iterable.get_if<Iterator>()) return iterator->element_type();
  if (const Type* type = type_of_sort(iterable, Sort::Enum)) return TypeRef(type);
  const auto run = integer_run_of(iterable);
  return run ? type_of_run(*run) : Value();
}

Value reversed(const Value& iterable) {
  const auto run = integer_run_of(iterable);
  if (!run) return Value::make<ReverseIterator>(iterable);
  return Value::make<IntegerIterator>(IntegerRun{run->low, run->high, -run->stride});
}

Value stepped(const Value& iterable, int64_t step) {
  std::optional<IntegerRun> run = integer_run_of(iterable);
  if (!run) return Value::make<StepIterator>(iterable, step);
  // The far end is drawn in, so that reversing gives the same numbers. Counting down, Puppet draws it in by the rest
  // of the stride instead, and so can miss the last number: 10 down to 1 by 4 gives 10 and 6.
  const WideCount distance = std::max<WideCount>(run->high - run->low, 0);
  const bool upward = run->stride > 0;
  const WideCount stride = std::min((upward ? run->stride : -run->stride) * step, distance + 1);
  const WideCount spare = distance % stride;
  if (upward) run->high -= spare;
  if (!upward && spare > 0) run->low += stride - spare;
  run->stride = upward ? stride : -stride;
  return Value::make<IntegerIterator>(*run);
}

}  // namespace bunraku
