#include <algorithm>
#include <span>

#include "environment/settings.h"
#include "facts/facts.h"
#include "store/facts_directory.h"
#include "store/health/run_history.h"
#include "store/memberships.h"
#include "store/selection.h"
#include "support/error.h"
#include "support/glob.h"
#include "support/log.h"
#include "support/text.h"
#include "value/display.h"
#include "value/dotted_key.h"

namespace bunraku {
namespace {

/// One entry of a selection, without its `!`s.
struct Selector {
  std::string_view text;
  bool wanted = true;

  explicit Selector(std::string_view entry) : text(entry) {
    for (; text.starts_with('!'); wanted = !wanted) text.remove_prefix(1);
    if (text.empty()) throw Error("selector-malformed", "a selector of nodes cannot be empty");
  }
};

/// Whether `text` matches none of the negated patterns, and one of the others if there are any.
bool passes_patterns(const std::vector<std::string>& patterns, std::string_view text) {
  bool needed = false;
  bool found = false;
  for (const std::string& entry : patterns) {
    const Selector pattern(entry);
    const bool matches = glob_matches(pattern.text, text, {.dot_match = true, .braces = true, .ignore_case = true});
    if (matches && !pattern.wanted) return false;
    needed = needed || pattern.wanted;
    found = found || matches;
  }
  return found || !needed;
}

class FactSelector {
 public:
  explicit FactSelector(std::string_view entry) {
    const Selector selector(entry);
    const size_t equals = selector.text.find('=');
    std::string_view path = selector.text.substr(0, equals);
    const bool unequal = equals != std::string_view::npos && path.ends_with('!');
    if (unequal) path.remove_suffix(1);
    wanted_ = selector.wanted != unequal;
    if (equals != std::string_view::npos) value_ = selector.text.substr(equals + 1);
    path_ = split_dotted_key(path).value_or(Array());
    if (path_.empty() || path.empty()) {
      throw Error("selector-malformed", "'{}' does not select by a fact", entry).note("the form is os.family=Debian");
    }
  }

  std::string top_name() const { return display(path_.front()); }

  FactSearch search(Store& store) const {
    const bool one_value = wanted_ && value_ && value_->find_first_of("*?[\\") == std::string_view::npos;
    if (one_value && std::ranges::all_of(path_, &Value::is_string)) return store.search_facts(path_, *value_);
    return {.unsure = store.fact_by_node(top_name())};
  }

  /// `fact` is the top-level fact, or undef.
  bool passes(Value fact) const {
    fact = part_of_fact(fact, path_);
    if (!value_) return fact.is_undef() != wanted_;
    if (!fact.is_array()) return equals(fact) == wanted_;
    const Array items = flatten(fact);
    return std::ranges::any_of(items, [&](const Value& item) { return equals(item); }) == wanted_;
  }

 private:
  bool equals(const Value& item) const {
    if (item.is_undef() || item.is_hash()) return false;
    const std::string text = display(item);
    return text == value_ || glob_matches(value_.value_or(""), text, {.dot_match = true});
  }

  Array path_;
  std::optional<std::string_view> value_;
  bool wanted_ = true;
};

/// The states that a selection asks for, and those that it rules out.
struct StateSelector {
  std::vector<std::string> wanted;
  std::vector<std::string> unwanted;

  explicit StateSelector(const std::vector<std::string>& entries) {
    for (const std::string& entry : entries) {
      const Selector selector(entry);
      (selector.wanted ? wanted : unwanted).emplace_back(selector.text);
    }
    wanted = health::parse_states(wanted);
    unwanted = health::parse_states(unwanted);
  }
};

std::string puppet_class_name(std::string_view name) { return ascii_lower(without_prefix(name, "::")); }

bool has_inventory_class(const InventoryNode& node, std::string_view name) {
  const std::string puppet_class = puppet_class_name(name);
  return contains(node.classes, name) || std::ranges::any_of(node.applications, [&](const std::string& application) {
           return application == name || puppet_class_name(puppet_class_of(application)) == puppet_class;
         });
}

}  // namespace

class KnownNodes::Sources {
 public:
  Sources(const Settings& settings, Store& store, const std::string& facts_directory)
      : settings_(settings), store_(store), from_directory_(!facts_directory.empty()) {
    if (settings.string("node_terminus") == "inventory" || settings.given_by_flag("inventory")) {
      inventory_ = std::make_unique<Inventory>(settings.string("inventory"));
    }
    if (from_directory_) read_directory(facts_directory);
  }

  /// Whether the store alone can tell which nodes have a class or a fact.
  bool only_store() const { return !inventory_ && !from_directory_; }
  std::vector<std::string> compiled_with(const Selector& selector) const {
    return store_.nodes_with_class(puppet_class_name(selector.text));
  }

  /// For a selector that no node without the fact passes.
  std::vector<std::string> stored_with(const FactSelector& selector) const {
    auto [names, unsure] = selector.search(store_);
    for (const auto& [node, fact] : unsure.as_hash()) {
      if (selector.passes(fact)) names.emplace_back(node.as_string());
    }
    std::ranges::sort(names);
    return std::move(names);
  }

  std::vector<std::string> all_names() const {
    if (only_store() && !statuses_) return store_.node_names();
    std::vector<std::string> names;
    if (from_directory_) {
      for (const auto& entry : files_) names.push_back(entry.first);
    } else {
      if (inventory_) names = inventory_->node_names();
      std::erase_if(names, [&](const std::string& name) { return status(name) != nullptr; });
      for (const NodeStatus& known : statuses()) {
        // Silence does not take a node out of the inventory; only a person does.
        const bool listed = known.expired == 0 || (inventory_ && inventory_->has_node(known.name));
        if (known.deactivated == 0 && listed) names.push_back(known.name);
      }
    }
    if (!only_store()) std::ranges::sort(names);
    return names;
  }

  const NodeStatus* status(std::string_view node) const {
    const std::vector<NodeStatus>& all = statuses();
    const auto found = std::ranges::partition_point(all, [&](const NodeStatus& one) { return one.name < node; });
    return found != all.end() && found->name == node ? &*found : nullptr;
  }

  std::optional<NodeFacts> facts(std::string_view node) {
    if (!from_directory_) return store_.find_facts(node);
    const auto file = files_.find(node);
    return file != files_.end() ? std::optional(read_node_facts(file->second)) : std::nullopt;
  }

  std::string environment(std::string_view node) {
    if (const InventoryNode* listed = membership(node); listed != nullptr && listed->environment_chosen)
      return listed->environment;
    const NodeStatus* known = status(node);
    return known != nullptr && !known->environment.empty() ? known->environment : settings_.string("environment");
  }

  void keep_with_fact(std::vector<std::string>& names, const FactSelector& selector) {
    const std::string top = selector.top_name();
    const Value stored = from_directory_ ? Value::hash() : store_.fact_by_node(top);
    std::erase_if(names, [&](const std::string& name) {
      const std::optional<NodeFacts> read = from_directory_ ? facts(name) : std::nullopt;
      if (!read) return !selector.passes(stored.as_hash().get(name));
      return !selector.passes(top == "trusted" ? read->trusted : read->facts.as_hash().get(top));
    });
  }

  void keep_with_class(std::vector<std::string>& names, const Selector& selector) {
    const std::vector<std::string> compiled = compiled_with(selector);
    const StringSet with_class(compiled.begin(), compiled.end());
    std::erase_if(names, [&](const std::string& name) {
      if (with_class.contains(name)) return !selector.wanted;
      const InventoryNode* listed = membership(name);
      if (listed != nullptr) return has_inventory_class(*listed, selector.text) != selector.wanted;
      // A node whose classes cannot be told is left out whichever way the question is put.
      return selector.wanted || (inventory_ && inventory_->has_node(name));
    });
  }

  void keep_in_state(std::vector<std::string>& names, const StateSelector& selector) const {
    const EpochMillis now = epoch_millis();
    const int64_t silent_after = settings_.integer("silent_after");
    std::erase_if(names, [&](const std::string& name) {
      const NodeStatus* known = status(name);
      const std::string_view state = known != nullptr ? known->state(now, silent_after) : "unreported";
      return contains(selector.unwanted, state) || !(selector.wanted.empty() || contains(selector.wanted, state));
    });
  }

  void keep_with_run(std::vector<std::string>& names, const StateSelector& selector, health::Period period) const {
    const std::unique_ptr<health::RunHistory> history = store_.history();
    const auto keep = [&](const std::vector<health::RunMark>& marks, bool wanted) {
      StringSet nodes;
      for (const health::RunMark& mark : marks) {
        if (period.has(mark.time)) nodes.insert(mark.node);
      }
      std::erase_if(names, [&](const std::string& name) { return nodes.contains(name) != wanted; });
    };
    health::require_run_states(selector.wanted);
    health::require_run_states(selector.unwanted);
    keep(selector.wanted.empty() ? history->runs_before(names, period.until, 1)
                                 : history->marks({period, names}, selector.wanted),
         true);
    if (!selector.unwanted.empty()) keep(history->marks({period, names}, selector.unwanted), false);
  }

  const std::vector<NodeStatus>& statuses() const {
    if (!statuses_) statuses_ = store_.nodes(true);
    return *statuses_;
  }

 private:
  void read_directory(const std::string& directory) {
    for (const std::string& path : facts_files_in(directory)) {
      const auto [entry, added] = files_.emplace(node_of_facts_file(path), path);
      if (!added)
        throw Error("facts-repeated", "{} and {} both have the facts of {}", entry->second, path, entry->first);
    }
  }

  /// Null if the inventory lacks the node, or needs facts that are not known.
  const InventoryNode* membership(std::string_view node) {
    if (!inventory_ || !inventory_->has_node(node)) return nullptr;
    const auto [entry, added] = memberships_.try_emplace(std::string(node));
    std::optional<InventoryNode>& listed = entry->second;
    try {
      if (added) listed = classify(node);
    } catch (const Error& error) {
      if (error.name() != errors::kInventoryNoFacts) {
        memberships_.erase(entry);
        throw;
      }
      log::warning(fmt::format("the classes of {} depend on its facts, and none are known", node));
    }
    return listed ? &*listed : nullptr;
  }

  InventoryNode classify(std::string_view node) {
    std::optional<Value> values;
    const auto known_values = [&] {
      if (!values) values = facts(node).value_or(NodeFacts()).facts;
      return *values;
    };
    if (status(node) != nullptr) {
      if (auto kept = kept_membership(store_, *inventory_, node, known_values)) return std::move(*kept);
    }
    std::optional<Facts> loaded;
    return inventory_->membership(node, [&]() -> Facts* {
      if (!loaded && known_values().is_hash()) loaded = Facts::from_value(known_values());
      return loaded ? &*loaded : nullptr;
    });
  }

  const Settings& settings_;
  Store& store_;
  bool from_directory_;
  std::unique_ptr<Inventory> inventory_;
  mutable std::optional<std::vector<NodeStatus>> statuses_;
  StringMap<std::string> files_;
  StringMap<std::optional<InventoryNode>> memberships_;
};

KnownNodes::KnownNodes(const Settings& settings, Store& store, const std::string& facts_directory)
    : sources_(std::make_unique<Sources>(settings, store, facts_directory)) {}

KnownNodes::~KnownNodes() = default;

// The cheapest tests come first, and a node that they rule out is never classified.
std::vector<std::string> KnownNodes::select(const NodeSelection& selection, const AffectedNodes& affected) {
  const StateSelector states(selection.states);
  const health::Period period = health::Period::parse(selection.since, selection.until, epoch_millis());
  const bool timed = !selection.since.empty() || !selection.until.empty();
  if (!selection.environments.empty() || (!timed && !selection.states.empty())) read_statuses();
  std::span<const std::string> classes = selection.classes;
  std::span<const std::string> facts = selection.facts;
  std::vector<std::string> names;
  if (sources_->only_store() && !classes.empty() && Selector(classes[0]).wanted) {
    names = sources_->compiled_with(Selector(classes[0]));
    classes = classes.subspan(1);
  } else if (sources_->only_store() && !facts.empty() && !FactSelector(facts[0]).passes(Value())) {
    names = sources_->stored_with(FactSelector(facts[0]));
    facts = facts.subspan(1);
  } else {
    names = sources_->all_names();
  }
  std::erase_if(names, [&](const std::string& name) { return !passes_patterns(selection.names, name); });
  if (timed) sources_->keep_with_run(names, states, period);
  if (!timed && !selection.states.empty()) sources_->keep_in_state(names, states);
  for (const std::string& entry : facts) sources_->keep_with_fact(names, FactSelector(entry));
  for (const std::string& entry : classes) sources_->keep_with_class(names, Selector(entry));
  if (!selection.environments.empty()) {
    std::erase_if(names,
                  [&](const std::string& name) { return !passes_patterns(selection.environments, environment(name)); });
  }
  for (const std::string& revision : selection.affected_by) {
    if (revision.starts_with('!')) throw Error("selector-malformed", "'affected_by' cannot be negated");
    NodeSelection among = selection;
    among.affected_by.clear();
    const std::vector<std::string> changed = names.empty() ? names : affected(revision, std::move(among));
    std::erase_if(names, [&](const std::string& name) { return !std::ranges::binary_search(changed, name); });
  }
  return names;
}

void KnownNodes::read_statuses() { sources_->statuses(); }

std::optional<NodeFacts> KnownNodes::facts(std::string_view node) { return sources_->facts(node); }

std::string KnownNodes::environment(std::string_view node) { return sources_->environment(node); }

const NodeStatus* KnownNodes::status(std::string_view node) const { return sources_->status(node); }

}  // namespace bunraku
