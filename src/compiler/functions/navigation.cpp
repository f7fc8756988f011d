// Reading nested data: dig, get, getvar and tree_each.
#include "compiler/compiler.h"
#include "compiler/functions/helpers.h"
#include "facts/unresolved.h"
#include "support/regex.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/dotted_key.h"
#include "value/iteration.h"
#include "value/object.h"
#include "value/twinned.h"

namespace bunraku {
namespace {

/// Gives the Error value for a path that cannot be followed to the call's block, or throws if there is none. Manifests
/// can read every part of that value, so the message has Puppet's form.
Value report_bad_path(const Call& call, Arguments walked, const Value& found, bool bad_index) {
  const Value path = Value::array({walked.begin(), walked.end()});
  const TypeRef type = infer_reduced(found);
  const std::string message = fmt::format("The given data {} at {}, got '{}'",
                                          bad_index ? "requires an Integer index" : "does not contain a Collection",
                                          ruby_inspect(path), type->to_string());
  if (call.block == nullptr) throw Error("dig-dead-end", "{}", message);
  Hash details;
  details.set("walked_path", path).set(bad_index ? "index_type" : "value_type", type);
  Hash attributes{{"msg", Value::string(message)},
                  {"kind", Value::string("SLICE_ERROR")},
                  {"issue_code", Value::string(bad_index ? "EXPECTED_INTEGER_INDEX" : "EXPECTED_COLLECTION")},
                  {"details", Value::hash(std::move(details))}};
  // Not `instantiate`, which would reject the Type among the details.
  Array stored;
  for (const ObjectType::Member* member : types::error().stored()) stored.push_back(attributes.get(member->name));
  return (*call.block)({Value::make<Object>(&types::error(), std::move(stored))});
}

Value follow_path(const Call& call, Value data, Arguments path, const Value& fallback) {
  for (size_t depth = 0; depth < path.size() && !data.is_undef(); ++depth) {
    const Value& key = path[depth];
    if (key.is_undef()) return fallback;
    if (!data.is_container()) return report_bad_path(call, path.first(depth), data, false);
    if (data.is_array() && !key.is_integer()) return report_bad_path(call, path.first(depth + 1), key, true);
    if (depth == 0) facts::refuse_unresolved(data, key);
    data = data.is_hash() ? hash_value(data, key) : array_element(data, key.as_integer()).value_or(Value());
  }
  return data.is_undef() ? fallback : data;
}

Value dig_into(Call& call) { return follow_path(call, call.arg(0), call.arguments.subspan(1), {}); }

Array parse_navigation(const Call& call, std::string_view dotted) {
  std::optional<Array> path = split_dotted_key(dotted);
  if (!path)
    throw bad_argument(call, fmt::format("cannot read the path '{}'; quote a key that holds dots or quotes", dotted));
  return std::move(*path);
}

Value navigate(const Call& call, const Value& data, std::string_view dotted, const Value& fallback) {
  if (data.is_undef()) return fallback;
  if (dotted.empty()) return data;
  if (!data.is_container()) throw bad_argument(call, "cannot follow a path into " + a_type_label(data));
  return follow_path(call, data, parse_navigation(call, dotted), fallback);
}

Value get_from_value(Call& call) { return navigate(call, call.arg(0), call.string(1), call.arg(2)); }

/// Resolves just the fact that the path starts with.
Value get_from_facts(const Call& call, std::string_view dotted) {
  const Array path = parse_navigation(call, dotted);
  const Value* fact = path[0].is_string() ? call.compiler().fact(path[0].as_string()) : nullptr;
  Hash facts;
  if (fact != nullptr) facts.set(path[0], *fact);
  return follow_path(call, Value::hash(std::move(facts)), path, call.arg(1));
}

Value get_from_variable(Call& call) {
  const std::string_view text = call.string(0);
  const std::string_view name = text.substr(0, text.find('.'));
  if (!Regex::get(R"(\A(?:::)?(?:[a-z]\w*::)*[a-z_]\w*\z)").matches(name)) {
    throw bad_argument(call, fmt::format("expects the name of a variable, without its $, got '{}'", name));
  }
  const std::string_view dotted = without_prefix(text.substr(name.size()), ".");
  if (without_prefix(name, "::") == "facts" && !dotted.empty()) return get_from_facts(call, dotted);
  const Value* variable = call.scope.find_variable(name);
  return navigate(call, variable != nullptr ? *variable : Value(), dotted, call.arg(1));
}

/// Gives [path, value] for each node of a tree.
class TreeIterator final : public Iterator {
 public:
  TreeIterator(const Call& call, const Hash& options)
      : root_(call.arg(0)),
        container_type_(options.get("container_type")),
        breadth_first_(options.get("order") == "breadth_first"),
        with_containers_(unless_false(options, "include_containers")),
        with_values_(unless_false(options, "include_values")),
        with_root_(with_containers_ && unless_false(options, "include_root")),
        with_references_(options.get("include_refs").truthy()) {
    const TypeRef possible =
        types::variant({types::plain(Sort::Array), types::plain(Sort::Hash), types::plain(Sort::Object)});
    if (container_type_.is_undef()) container_type_ = possible;
    if (!possible->assignable(container_type_.as<Type>())) {
      throw bad_argument(call, "can only have Array, Hash and Object types as its container_type");
    }
    if (!with_containers_ && !with_values_) throw bad_argument(call, "cannot leave out both containers and values");
    if (!is_container(root_)) throw bad_argument(call, "cannot walk a root that is not of its container_type");
  }

  std::unique_ptr<Cursor> start() const override {
    Array nodes;
    if (with_root_) nodes.push_back(Value::array({Value::array(), root_}));
    if (breadth_first_) {
      add_by_level(nodes);
    } else {
      add_by_branch(nodes, {Value::array(), root_});
    }
    return iterate(Value::array(std::move(nodes)));
  }

  Value element_type() const override { return types::plain(Sort::Any); }

 private:
  struct Node {
    Value path;
    Value value;
  };

  static bool unless_false(const Hash& options, std::string_view name) {
    return options.get(name) != Value::boolean(false);
  }

  bool is_container(const Value& value) const { return container_type_.as<Type>().instance(value); }

  std::vector<Node> children_of(const Node& parent) const {
    std::vector<Node> children;
    const auto add = [&](Value key, Value value) {
      Array path = parent.path.as_array();
      path.push_back(std::move(key));
      children.push_back({Value::array(std::move(path)), std::move(value)});
    };
    if (parent.value.is_array()) {
      for (const Value& item : parent.value.as_array()) add(Value::integer(std::ssize(children)), item);
    } else if (parent.value.is_hash()) {
      for (const auto& [key, value] : parent.value.as_hash()) add(key, value);
    } else if (!parent.value.is(Kind::Object)) {
      throw Error("tree-of-type", "tree_each cannot walk the parts of a type or a reference")
          .note("to take them as leaves, give it {container_type => Variant[Array, Hash]}");
    } else {
      // Puppet leaves out inherited attributes.
      for (const ObjectType::Member& member : parent.value.as<Object>().type().declaration().members) {
        if (member.role == ObjectType::Role::Function) continue;
        if (member.role == ObjectType::Role::Reference && !with_references_) continue;
        add(Value::string(member.name), call_member(parent.value, member.name).value_or(Value()));
      }
    }
    return children;
  }

  void add_by_branch(Array& nodes, const Node& parent) const {
    check_stack();
    for (const Node& child : children_of(parent)) {
      const bool container = is_container(child.value);
      if (container ? with_containers_ : with_values_) nodes.push_back(Value::array({child.path, child.value}));
      if (container) add_by_branch(nodes, child);
    }
  }

  /// In this order Puppet gives the values even if `include_values` is false.
  void add_by_level(Array& nodes) const {
    std::vector<Node> containers = {{Value::array(), root_}};
    for (size_t next = 0; next < containers.size(); ++next) {
      for (const Node& child : children_of(containers[next])) {
        const bool container = is_container(child.value);
        if (!container || with_containers_) nodes.push_back(Value::array({child.path, child.value}));
        if (container) containers.push_back(child);
      }
    }
  }

  Value root_;
  Value container_type_;
  bool breadth_first_;
  bool with_containers_;
  bool with_values_;
  bool with_root_;
  bool with_references_;
};

Value walk_tree(Call& call) {
  if (call.block != nullptr && !takes_two(*call.block) && call.block->parameter_count() != 1) {
    throw bad_argument(call, "expects a lambda of 1 or 2 parameters");
  }
  Value iterator = Value::make<TreeIterator>(call, call.has(1) ? call.hash(1) : Hash());
  if (call.block == nullptr) return iterator;
  try {
    for (auto cursor = iterate(iterator); const auto node = cursor->next();) {
      call.block->call(Arguments(node->as_array()).subspan(takes_two(*call.block) ? 0 : 1));
    }
  } catch (const BreakJump&) {
    return call.arg(0);
  }
  return call.arg(0);
}

constexpr Builtin kNavigationBuiltins[] = {
    {"dig", "Optional[Collection] $data, Any *$path", dig_into, "Follows keys and indexes; undef if one is missing."},
    {"get", "Any $data, String $path, Any $default?, Callable[1, 1] &$on_error?", get_from_value,
     "Follows a dotted path, such as 'ports.0.name'."},
    {"getvar", "String $path, Any $default?, Callable[1, 1] &$on_error?", get_from_variable,
     "Follows a dotted path that starts with the name of a variable, which need not be set."},
    {"tree_each",
     "Variant[Array, Hash, Object] $tree, Struct[{container_type => Optional[Type], "
     "order => Optional[Enum[depth_first, breadth_first]], include_root => Optional[Boolean], "
     "include_containers => Optional[Boolean], include_values => Optional[Boolean], "
     "include_refs => Optional[Boolean]}] $options?, Callable &$block?",
     walk_tree, "Loops over everything within nested data, or gives an Iterator that does."},
};

}  // namespace

std::span<const Builtin> navigation_builtins() { return kNavigationBuiltins; }

}  // namespace bunraku
