#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/ranges.h"
#include "support/saved_text.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/hocon.h"
#include "value/hocon/tree.h"
#include "value/key_locations.h"

namespace bunraku::hocon {
namespace {

/// How many values substitutions may add to a document, a string counting once more for each 32 bytes.
constexpr size_t kLargestExpansion = 5'000'000;

/// Works out values on demand. Nothing stands for an optional substitution that found nothing.
class Resolver {
 public:
  Resolver(Tree& tree, Node* root) : tree_(tree), root_(root) {}

  std::optional<Value> value_of(const Node::Definitions& definitions) {
    check_stack();
    std::optional<Value> plain;
    const std::vector<Node*> objects = visible_objects(definitions, plain);
    if (objects.empty()) return plain;
    // The keys of a later definition come first.
    Node all;
    for (const Node* object : objects) all.define_in_reverse(*object);
    Hash entries;
    for (const std::string& key : all.keys) {
      const Node::Definitions& latest_first = all.fields.at(key);
      if (auto value = value_of({latest_first.rbegin(), latest_first.rend()})) entries.set(key, std::move(*value));
    }
    return Value::hash(std::move(entries));
  }

 private:
  /// The definitions that merge into one object, the latest first. Any other value hides all that came before it;
  /// if that is the latest, it is left in `plain`.
  std::vector<Node*> visible_objects(const Node::Definitions& definitions, std::optional<Value>& plain) {
    std::vector<Node*> objects;
    for (size_t position = definitions.size(); position-- > 0;) {
      Node* node = definitions[position];
      if (node->sort == Node::Sort::Object) {
        objects.push_back(node);
        continue;
      }
      plain = evaluate(*node);
      if (plain && !plain->is_hash()) break;
      if (plain) objects.push_back(object_of(plain->as_hash()));
    }
    return objects;
  }

  Node* object_of(const Hash& entries) {
    Node* object = tree_.add(Node::Sort::Object, {});
    for (const auto& [key, value] : entries) {
      Node* literal = tree_.add(Node::Sort::Literal, {});
      literal->value = value;
      object->define(std::string(key.as_string()), literal);
    }
    return object;
  }

  std::optional<Value> evaluate(Node& node) {
    if (node.sort == Node::Sort::Literal) return node.value;
    if (node.sort == Node::Sort::Object) return value_of({&node});
    if (const auto known = results_.find(&node); known != results_.end()) return known->second;
    if (!pending_.insert(&node).second) throw Error("hocon-cycle", "this value depends on itself").at(node.location);
    check_stack();
    std::optional<Value> result = node.sort == Node::Sort::Substitution ? substitute(node)
                                  : node.sort == Node::Sort::List       ? evaluate_list(node)
                                                                        : concatenate(node);
    pending_.erase(&node);
    return results_[&node] = std::move(result);
  }

  Value evaluate_list(const Node& list) {
    Array items;
    for (Node* part : list.parts) {
      if (auto item = evaluate(*part)) items.push_back(std::move(*item));
    }
    return Value::array(std::move(items));
  }

  std::optional<Value> value_at(std::span<const std::string> path) {
    Node::Definitions definitions{root_};
    for (const std::string& key : path) {
      std::optional<Value> plain;
      const std::vector<Node*> objects = visible_objects(definitions, plain);
      definitions.clear();
      std::for_each(objects.rbegin(), objects.rend(), [&](const Node* object) {
        const auto found = object->fields.find(key);
        if (found != object->fields.end())
          definitions.insert(definitions.end(), found->second.begin(), found->second.end());
      });
      // A value that mentions its own key sees the definitions before it.
      const auto is_pending = [&](const Node* definition) { return pending_.contains(definition); };
      definitions.erase(std::ranges::find_if(definitions, is_pending), definitions.end());
    }
    return value_of(definitions);
  }

  std::optional<Value> substitute(const Node& node) {
    // In an included file, a path starts where the file was included, or failing that at the root.
    const std::vector<std::string> written(node.keys.begin() + static_cast<ptrdiff_t>(node.inherited), node.keys.end());
    std::optional<Value> value = value_at(node.keys);
    if (!value && node.inherited > 0) value = value_at(written);
    if (value) {
      charge(*value, node.location);
      return value;
    }
    const std::string name = join(written, ".");
    if (const auto text = environment_variable(name)) return Value::string(*text);
    if (node.optional) return std::nullopt;
    throw Error("hocon-undefined", "${{{}}} is not defined, or depends on itself", name).at(node.location);
  }

  void charge(const Value& value, Location location) {
    check_stack();
    expansion_ += 1 + (value.is_string() ? value.as_string().size() / 32 : 0);
    if (expansion_ > kLargestExpansion) {
      throw Error("hocon-expansion", "substitutions expand this document to more than {} values", kLargestExpansion)
          .at(location);
    }
    if (value.is_array()) {
      for (const Value& item : value.as_array()) charge(item, location);
    } else if (value.is_hash()) {
      for (const Hash::Entry& entry : value.as_hash()) charge(entry.value, location);
    }
  }

  std::optional<Value> concatenate(const Node& node) {
    Array values;
    std::string text;
    bool has_blanks = false;
    for (Node* part : node.parts) {
      has_blanks = has_blanks || part->sort == Node::Sort::Blank;
      const std::optional<Value> value = part->sort == Node::Sort::Blank ? std::nullopt : evaluate(*part);
      // Bare words after a list or an object are dropped.
      const bool dropped = part->bare && !values.empty() && values.back().is_container();
      if (value && !dropped) values.push_back(*value);
      text += part->sort != Node::Sort::Substitution ? part->text
              : !value                               ? ""
              : value->is_undef()                    ? "null"
                                                     : display(*value);
    }
    const auto count = [&](Kind kind) -> size_t { return std::ranges::count(values, kind, &Value::kind); };
    if (count(Kind::Array) + count(Kind::Hash) == 0) {
      if (has_blanks || values.size() > 1) return Value::string(text);
      return values.empty() ? std::nullopt : std::optional(values.front());
    }
    if (count(Kind::Array) == values.size()) return join_lists(values);
    if (count(Kind::Hash) < values.size()) {
      throw Error("hocon-concatenation", "only lists join lists, and only objects join objects").at(node.location);
    }
    Node::Definitions objects;
    for (const Value& value : values) objects.push_back(object_of(value.as_hash()));
    return value_of(objects);
  }

  static Value join_lists(const Array& lists) {
    Array items;
    for (const Value& list : lists) items.insert(items.end(), list.as_array().begin(), list.as_array().end());
    return Value::array(std::move(items));
  }

  Tree& tree_;
  Node* root_;
  std::unordered_set<const Node*> pending_;
  std::unordered_map<const Node*, std::optional<Value>> results_;
  size_t expansion_ = 0;
};

}  // namespace
}  // namespace bunraku::hocon

namespace bunraku {

Value parse_hocon_source(uint32_t file, KeyLocations* locations, BareInclude bare) {
  require_line_feeds(source_text(file), {file, 0});
  hocon::Tree tree;
  hocon::Node* root = hocon::parse(file, tree, bare);
  Value result = hocon::Resolver(tree, root).value_of({root}).value_or(Value::hash());
  const auto location_of = [&](const Hash::Entry& entry) {
    return root->fields.find(entry.key.as_string())->second.back()->location;
  };
  if (locations != nullptr) locations->record(result, vector_of<Location>(result.as_hash(), location_of));
  return result;
}

Value read_hocon_file(const std::string& path) {
  return parse_hocon_source(add_source(path, read_text_file(path), Quoting::Secret));
}

}  // namespace bunraku
