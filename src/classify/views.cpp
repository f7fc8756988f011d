#include "classify/views.h"

#include "classify/lineage.h"
#include "classify/python_output.h"
#include "support/clock.h"

namespace bunraku::inventory {
namespace {

/// One moment for the whole of a run's output.
Value reclass_timestamp() {
  static const std::string kNow = format_local(time(nullptr), "%c");
  return Value::string(kNow);
}

Hash reclass_heading(const InventoryNode& node) {
  return {{"node", Value::string(node.name)},
          {"name", Value::string(node.name)},
          {"uri", Value::string("yaml_fs://" + node.file)},
          {"environment", Value::string(node.environment)},
          {"timestamp", reclass_timestamp()}};
}

Value parameters_with(const InventoryNode& node, Hash about) {
  Hash parameters = node.parameters.as_hash();
  return Value::hash(std::move(parameters.set("__reclass__", Value::hash(std::move(about)))));
}

class LazyNode final : public LazyValue {
 public:
  LazyNode(InventoryNode& node, NodeCompleter complete, Value (*view)(const InventoryNode&))
      : node_(node), complete_(complete), view_(view) {}

  Value make() const override {
    complete_(node_);
    Value shown = view_(node_);
    node_.parameters = node_.exports = Value();
    return shown;
  }

 private:
  InventoryNode& node_;
  NodeCompleter complete_;
  Value (*view_)(const InventoryNode&);
};

/// Lists of nodes by name, in the order in which the names first come.
class NodeGroups {
 public:
  void add(std::string_view group, const Value& node) {
    auto found = positions_.find(group);
    if (found == positions_.end()) {
      found = positions_.emplace(group, members_.size()).first;
      members_.emplace_back(Value::string(group), Array());
    }
    Array& nodes = members_[found->second].second;
    if (nodes.empty() || nodes.back().identity() != node.identity()) nodes.push_back(node);
  }

  Hash finish() {
    Hash groups;
    for (auto& [name, nodes] : members_) groups.set(name, Value::array(std::move(nodes)));
    return groups;
  }

 private:
  StringMap<size_t> positions_;
  std::vector<std::pair<Value, Array>> members_;
};

}  // namespace

Value reclass_node(const InventoryNode& node) {
  return Value::hash({{"__reclass__", Value::hash(reclass_heading(node))},
                      {"classes", Value::array(node.lineage->classes_as_written)},
                      {"applications", Value::strings(node.applications)},
                      {"parameters", node.parameters},
                      {"exports", node.exports},
                      {"environment", Value::string(node.environment)}});
}

Value reclass_inventory(std::vector<InventoryNode>& nodes, NodeCompleter complete) {
  Hash by_name;
  NodeGroups classes;
  NodeGroups applications;
  for (InventoryNode& node : nodes) {
    const Value name = Value::string(node.name);
    by_name.set(name, Value::make<LazyNode>(node, complete, reclass_node));
    for (const Value& group : node.lineage->classes_as_written) classes.add(group.as_string(), name);
    for (const std::string& group : node.applications) applications.add(group, name);
  }
  return Value::hash({{"__reclass__", Value::hash({{"timestamp", reclass_timestamp()}})},
                      {"nodes", Value::hash(std::move(by_name))},
                      {"classes", Value::hash(classes.finish())},
                      {"applications", Value::hash(applications.finish())}});
}

Value ansible_host(const InventoryNode& node) {
  return parameters_with(node, reclass_heading(node)
                                   .set("classes", Value::strings(node.classes))
                                   .set("applications", Value::strings(node.applications)));
}

Value ansible_list(std::vector<InventoryNode>& nodes, NodeCompleter complete, std::string_view postfix) {
  NodeGroups groups;
  Hash variables;
  for (InventoryNode& node : nodes) {
    const Value name = Value::string(node.name);
    variables.set(name, Value::make<LazyNode>(node, complete, ansible_host));
    for (const std::string& group : node.classes) groups.add(group, name);
    for (const std::string& application : node.applications) groups.add(application + std::string(postfix), name);
    // Ansible knows only the hosts that are in some group.
    if (node.classes.empty() && node.applications.empty()) groups.add("ungrouped", name);
  }
  return Value::hash(groups.finish().set("_meta", Value::hash({{"hostvars", Value::hash(std::move(variables))}})));
}

Value salt_pillar(const InventoryNode& node) {
  Hash about{{"nodename", Value::string(node.name)},
             {"applications", Value::strings(node.applications)},
             {"classes", Value::strings(node.classes)},
             {"environment", Value::string(node.environment)}};
  return parameters_with(node, std::move(about));
}

Value salt_top(const InventoryNode& node) {
  return Value::hash(Hash().set(node.environment, Value::strings(node.applications)));
}

Value salt_top(const std::vector<InventoryNode>& nodes) {
  Hash top;
  StringMap<Hash> environments;
  for (const InventoryNode& node : nodes) {
    top.set(node.environment, Value());
    environments[node.environment].set(node.name, Value::strings(node.applications));
  }
  for (auto& [name, states] : environments) top.set(name, Value::hash(std::move(states)));
  return Value::hash(std::move(top));
}

}  // namespace bunraku::inventory
