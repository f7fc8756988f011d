// The functions that call a lambda for each element, or once.
#include "compiler/functions/helpers.h"
#include "support/text.h"
#include "value/compare.h"
#include "value/iteration.h"
#include "value/regexp.h"
#include "value/twinned.h"

namespace bunraku {
namespace {

/// A pass over something iterable that knows each element's key: its position, or its key in a hash.
class KeyedPass {
 public:
  explicit KeyedPass(const Value& source) : source_(source), pairs_(iterates_pairs(source)) {
    // Containers are read in place, which spares a hash the making of a pair for each entry.
    if (source.is_hash()) entries_.emplace(source);
    if (!source.is_container()) cursor_ = iterate(source);
  }

  bool advance() {
    if (entries_) {
      std::optional<Hash::Entry> entry = entries_->next();
      return entry && set_current(std::move(entry->key), std::move(entry->value));
    }
    const Value index = Value::integer(passed_++);
    if (source_.is_array()) {
      std::optional<Value> element = array_element(source_, index.as_integer());
      return element && set_current(index, std::move(*element));
    }
    const std::optional<Value> next = cursor_->next();
    return next && (pairs_ ? set_current(next->as_array()[0], next->as_array()[1]) : set_current(index, *next));
  }

  const Value& key() const { return current_[0]; }
  const Value& value() const { return current_[1]; }
  /// The value, or a hash's [key, value].
  Value element() const { return pairs_ ? Value::array({key(), value()}) : value(); }
  /// Calls the block with the key and value if it takes two, and otherwise with the element.
  Value offer(const Block& block) const { return takes_two(block) ? block.call(current_) : block({element()}); }

 private:
  bool set_current(Value key, Value value) {
    current_[0] = std::move(key);
    current_[1] = std::move(value);
    return true;
  }

  Value source_;
  bool pairs_;
  std::unique_ptr<Cursor> cursor_;
  std::optional<HashPass> entries_;
  int64_t passed_ = 0;
  Value current_[2];
};

/// Visits each element until the lambda calls `break()`. As in Puppet, a function that does not loop through here
/// lets a break through, to the loop around it.
void loop_over(const Value& source, FunctionRef<void(const KeyedPass&)> visit) {
  try {
    for (KeyedPass pass(source); pass.advance();) visit(pass);
  } catch (const BreakJump&) {
    return;
  }
}

Value loop_each(Call& call) {
  loop_over(call.arg(0), [&](const KeyedPass& pass) { pass.offer(*call.block); });
  return call.arg(0);
}

Value loop_map(Call& call) {
  Array results;
  loop_over(call.arg(0), [&](const KeyedPass& pass) { results.push_back(pass.offer(*call.block)); });
  return Value::array(std::move(results));
}

Value loop_filter(Call& call) {
  if (call.arg(0).is_hash() || (iterates_pairs(call.arg(0)) && takes_two(*call.block))) {
    Hash kept;
    for (KeyedPass pass(call.arg(0)); pass.advance();) {
      if (pass.offer(*call.block).truthy()) kept.set(pass.key(), pass.value());
    }
    return Value::hash(std::move(kept));
  }
  Array kept;
  loop_over(call.arg(0), [&](const KeyedPass& pass) {
    if (pass.offer(*call.block).truthy()) kept.push_back(pass.element());
  });
  return Value::array(std::move(kept));
}

Value loop_reduce(Call& call) {
  bool started = call.size() > 1;
  Value memo = call.arg(1);
  loop_over(call.arg(0), [&](const KeyedPass& pass) {
    if (std::exchange(started, true)) {
      call.block->accumulate(memo, pass.element());
    } else {
      memo = pass.element();
    }
  });
  return memo;
}

/// The key of the first element that passes the test.
std::optional<Value> first_key_where(const Value& source, FunctionRef<bool(const KeyedPass&)> test) {
  for (KeyedPass pass(source); pass.advance();) {
    if (test(pass)) return pass.key();
  }
  return std::nullopt;
}

bool some_answer_is(const Call& call, bool wanted) {
  const auto test = [&](const KeyedPass& pass) { return pass.offer(*call.block).truthy() == wanted; };
  return first_key_where(call.arg(0), test).has_value();
}

Value loop_any(Call& call) { return Value::boolean(some_answer_is(call, true)); }

Value loop_all(Call& call) { return Value::boolean(!some_answer_is(call, false)); }

Value index_by_block(Call& call) {
  const Block& block = *call.block;
  const auto test = [&](const KeyedPass& pass) {
    return (takes_two(block) ? pass.offer(block) : block({pass.value()})).truthy();
  };
  return first_key_where(call.arg(0), test).value_or(Value());
}

Value index_of_value(Call& call) {
  const auto test = [&](const KeyedPass& pass) { return ruby_equals(pass.value(), call.arg(1)); };
  return first_key_where(call.arg(0), test).value_or(Value());
}

Value index_in_string(Call& call) {
  const std::string_view text = call.string(0);
  size_t offset = std::string_view::npos;
  if (call.arg(1).is_string()) {
    offset = text.find(call.string(1));
  } else if (const auto match = call.arg(1).as<Regexp>().regex().search(text)) {
    offset = match->begin();
  }
  if (offset == std::string_view::npos) return {};
  return Value::integer(static_cast<int64_t>(utf8::count(text.substr(0, offset))));
}

/// `group_by` and `partition` pass the element alone to a lambda that could take either one argument or two.
Value offer_one_if_possible(const KeyedPass& pass, const Block& block) {
  return block.fewest_arguments() <= 1 ? block({pass.element()}) : pass.offer(block);
}

Value loop_group_by(Call& call) {
  Groups groups;
  for (KeyedPass pass(call.arg(0)); pass.advance();)
    groups.add(offer_one_if_possible(pass, *call.block), pass.element());
  return Value::hash(groups.take());
}

Value loop_partition(Call& call) {
  Array passed;
  Array failed;
  for (KeyedPass pass(call.arg(0)); pass.advance();) {
    (offer_one_if_possible(pass, *call.block).truthy() ? passed : failed).push_back(pass.element());
  }
  return Value::array({Value::array(std::move(passed)), Value::array(std::move(failed))});
}

void each_slice(const Call& call, FunctionRef<void(Array)> visit) {
  Array slice;
  loop_over(call.arg(0), [&](const KeyedPass& pass) {
    slice.push_back(pass.element());
    if (std::ssize(slice) == call.integer(1)) visit(std::exchange(slice, {}));
  });
  if (slice.empty()) return;
  try {
    visit(std::move(slice));
  } catch (const BreakJump&) {
    return;
  }
}

Value collect_slices(Call& call) {
  Array slices;
  each_slice(call, [&](Array slice) { slices.push_back(Value::array(std::move(slice))); });
  return Value::array(std::move(slices));
}

Value loop_slices(Call& call) {
  constexpr size_t kMostSpread = 1'000'000;
  const Block& block = *call.block;
  const auto size = static_cast<size_t>(call.integer(1));
  const size_t taken = block.fewest_arguments() == block.most_arguments() ? block.parameter_count() : size;
  if (taken != 1 && (taken != size || taken > kMostSpread)) {
    throw bad_argument(call,
                       fmt::format("expects a lambda of 1 or {} parameters, got {}", size, block.parameter_count()));
  }
  const Value filler = call.arg(0).is_hash() ? Value::array() : Value();
  each_slice(call, [&](Array slice) {
    if (taken == 1) slice = {Value::array(std::move(slice))};
    slice.resize(taken, filler);
    block.call(slice);
  });
  return call.arg(0);
}

Value iterator_or_loop(const Call& call, const Value& iterator) {
  if (call.block == nullptr) return iterator;
  loop_over(iterator, [&](const KeyedPass& pass) { (*call.block)({pass.element()}); });
  return {};
}

Value loop_backwards(Call& call) { return iterator_or_loop(call, reversed(call.arg(0))); }

Value loop_in_steps(Call& call) { return iterator_or_loop(call, stepped(call.arg(0), call.integer(1))); }

Value call_if_set(Call& call) { return call.has(0) ? call.block->call(call.arguments) : Value(); }

Value call_unless_set(Call& call) { return call.has(0) ? call.arg(0) : call.block->call({}); }

Value call_with_arguments(Call& call) { return call.block->call(call.arguments); }

constexpr std::string_view kByKeyAndValue = "Iterable $items, Callable[2, 2] &$block";
constexpr std::string_view kByElement = "Iterable $items, Callable[1, 1] &$block";
constexpr std::string_view kEntriesByKeyAndValue = "Collection $items, Callable[2, 2] &$block";
constexpr std::string_view kEntriesByElement = "Collection $items, Callable[1, 1] &$block";

constexpr Builtin kLoopBuiltins[] = {
    {"each", kByKeyAndValue, loop_each, "Calls a lambda for each element, and gives back its argument."},
    {"each", kByElement, loop_each},
    {"map", kByKeyAndValue, loop_map, "An Array of what a lambda gives for each element."},
    {"map", kByElement, loop_map},
    {"filter", kByKeyAndValue, loop_filter, "The elements or entries for which a lambda is true."},
    {"filter", kByElement, loop_filter},
    {"reduce", "Iterable $items, Any $start?, Callable[2, 2] &$block", loop_reduce,
     "Folds the elements into one value, from the left."},
    {"any", kByKeyAndValue, loop_any, "Whether a lambda is true for some element."},
    {"any", kByElement, loop_any},
    {"all", kByKeyAndValue, loop_all, "Whether a lambda is true for every element."},
    {"all", kByElement, loop_all},
    {"index", kByKeyAndValue, index_by_block, "The position or key of the first element that fits, or undef."},
    {"index", kByElement, index_by_block},
    {"index", "String $text, Variant[String, Regexp] $part", index_in_string},
    {"index", "Iterable $items, Any $value", index_of_value},
    {"group_by", kEntriesByElement, loop_group_by,
     "A Hash from each of a lambda's answers to the elements that gave it."},
    {"group_by", kEntriesByKeyAndValue, loop_group_by},
    {"partition", kEntriesByElement, loop_partition,
     "Two arrays: the elements for which a lambda is true, and the rest."},
    {"partition", kEntriesByKeyAndValue, loop_partition},
    {"slice", "Iterable $items, Integer[1] $size", collect_slices, "Cuts into pieces of a size, or loops over those."},
    {"slice", "Iterable $items, Integer[1] $size, Callable &$block", loop_slices},
    {"reverse_each", "Iterable $items, Callable[1, 1] &$block?", loop_backwards,
     "Loops backwards, or gives an Iterator that does."},
    {"step", "Iterable $items, Integer[1] $step, Callable[1, 1] &$block?", loop_in_steps,
     "Loops over every nth element, or gives an Iterator that does."},
    {"then", "Any $value, Callable[1, 1] &$block", call_if_set, "Calls a lambda with a value, unless that is undef."},
    {"lest", "Any $value, Callable[0, 0] &$block", call_unless_set, "A value, or if it is undef what a lambda gives."},
    {"with", "Any *$values, Callable &$block", call_with_arguments, "Calls a lambda with the arguments."},
};

}  // namespace

std::span<const Builtin> loop_builtins() { return kLoopBuiltins; }

}  // namespace bunraku
