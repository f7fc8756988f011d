// `new` for arrays and hashes.

#include <memory>

#include "support/error.h"
#include "support/ranges.h"
#include "support/stack_guard.h"
#include "value/binary.h"
#include "value/conversion/constructors.h"
#include "value/display.h"
#include "value/iteration.h"
#include "value/nested.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

Value make_array(const Construction& given) {
  Value from = given[0];
  if (from.is_array()) return from;
  if (!from.is(Kind::Binary)) return Value::array(elements_of(from));
  return array_from(from.as<Binary>().bytes(), [](unsigned char byte) { return Value::integer(byte); });
}

Value wrap_in_array(const Construction& given) { return given[0].is_array() ? given[0] : Value::array({given[0]}); }

Value hash_from_pairs(const Construction& given) {
  Hash entries;
  for (const Value& pair : given.arguments[0].as_array()) entries.set(pair.as_array()[0], pair.as_array()[1]);
  return Value::hash(std::move(entries));
}

Value hash_from_sequence(const Construction& given) {
  Value from = given[0];
  if (from.is_hash()) return from;
  if (!is_iterable(from)) throw Error("new-arguments", "{} cannot be converted to Hash", a_type_label(from));
  const Array items = elements_of(from);
  if (items.size() % 2 != 0)
    throw Error("new-arguments", "Hash.new needs keys and values in turn, but got an odd number of elements");
  Hash entries;
  for (size_t i = 0; i < items.size(); i += 2) entries.set(items[i], items[i + 1]);
  return Value::hash(std::move(entries));
}

Value with_indexes_as_keys(const Value& value, bool at_every_depth) {
  if (!value.is_array()) return value;
  check_stack();
  Hash entries;
  for (const Value& item : value.as_array()) {
    entries.set(Value::integer(static_cast<int64_t>(entries.size())),
                at_every_depth ? with_indexes_as_keys(item, true) : item);
  }
  return Value::hash(std::move(entries));
}

/// A tree that is being put together from paths. A container is taken apart only when a path leads into it.
class TreeNode {
 public:
  explicit TreeNode(Value value) : value_(std::move(value)) {}

  /// A child that is missing starts as an empty hash.
  TreeNode& child(const Value& key) {
    open();
    if (value_.is_array()) return element(key);
    if (!positions_.contains(key)) add(key, Value::hash());
    return *children_[static_cast<size_t>(positions_.get(key).as_integer())];
  }

  Value build() const {
    if (!opened_) return value_;
    check_stack();
    Array values = vector_of<Value>(children_, &TreeNode::build);
    if (value_.is_array()) return Value::array(std::move(values));
    Hash entries;
    for (size_t i = 0; i < values.size(); ++i) entries.set(positions_.entry(i).key, values[i]);
    return Value::hash(std::move(entries));
  }

 private:
  void add(const Value& key, Value value) {
    if (value_.is_hash()) positions_.set(key, Value::integer(static_cast<int64_t>(children_.size())));
    children_.push_back(std::make_unique<TreeNode>(std::move(value)));
  }

  void open() {
    if (std::exchange(opened_, true)) return;
    if (value_.is_array()) {
      for (const Value& item : value_.as_array()) add({}, item);
    } else if (value_.is_hash()) {
      for (const Hash::Entry& entry : value_.as_hash()) add(entry.key, entry.value);
    } else {
      throw Error("new-arguments", "Hash.new: a path leads into {}", a_type_label(value_));
    }
  }

  TreeNode& element(const Value& key) {
    constexpr int64_t kLongestGap = 1 << 20;
    const auto count = static_cast<int64_t>(children_.size());
    if (!key.is_integer() || key.as_integer() < -count || key.as_integer() > count + kLongestGap) {
      throw Error("new-arguments", "Hash.new: '{}' is no index into an Array of {} elements", display(key), count);
    }
    const auto index = static_cast<size_t>(key.as_integer() + (key.as_integer() < 0 ? count : 0));
    while (children_.size() <= index) add({}, {});
    return *children_[index];
  }

  Value value_;
  bool opened_ = false;
  Hash positions_;
  std::vector<std::unique_ptr<TreeNode>> children_;
};

/// From pairs of a path and a value, as `tree_each` gives them.
Value hash_from_tree(const Construction& given) {
  if (given[1].is_undef()) return hash_from_pairs(given);
  TreeNode root(Value::hash());
  for (const Value& pair : given.arguments[0].as_array()) {
    const Array& path = pair.as_array()[0].as_array();
    const Value& value = pair.as_array()[1];
    // The tree is freed by recursion.
    constexpr size_t kLongestPath = 10'000;
    if (path.size() > kLongestPath) throw Error("new-arguments", "Hash.new: a path has over {} keys", kLongestPath);
    TreeNode* node = &root;
    for (const Value& key : path) node = &node->child(key);
    if (!path.empty()) {
      *node = TreeNode(given[1] == "hash_tree" ? with_indexes_as_keys(value, true) : value);
      continue;
    }
    const Value top = with_indexes_as_keys(value, false);
    if (!top.is_hash())
      throw Error("new-arguments", "Hash.new: the empty path needs an Array or a Hash, not {}", a_type_label(top));
    for (const Hash::Entry& entry : top.as_hash()) root.child(entry.key) = TreeNode(entry.value);
  }
  return root.build();
}

}  // namespace

Constructors collection_constructors(Sort sort) {
  const TypeRef any = plain(Sort::Any);
  const auto exactly = [](bool value) { return make(Sort::Boolean, {.values = {Value::boolean(value)}}); };
  const auto pairs_with = [&](const TypeRef& key) { return sized(Sort::Array, {signature({key, any})}, Size{1}); };
  switch (sort) {
    case Sort::Array:
    case Sort::Tuple:
      return {{signature({variant({plain(Sort::Binary), plain(Sort::Iterable)}), exactly(false)}, 1), make_array},
              {signature({any, exactly(true)}), wrap_in_array}};
    case Sort::Hash:
    case Sort::Struct:
      return {{signature(
                   {pairs_with(plain(Sort::Array)), enumeration(Value::strings({"tree", "hash_tree"}).as_array())}, 1),
               hash_from_tree},
              {signature({pairs_with(any)}), hash_from_pairs},
              {signature({any}), hash_from_sequence}};
    default: return {};
  }
}

}  // namespace bunraku::types
