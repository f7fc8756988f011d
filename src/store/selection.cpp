#include "store/selection.h"

#include "support/error.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

struct SelectorKind {
  std::string_view key;
  std::vector<std::string> NodeSelection::* entries;
};

constexpr SelectorKind kSelectorKinds[] = {
    {"name", &NodeSelection::names},
    {"class", &NodeSelection::classes},
    {"fact", &NodeSelection::facts},
    {"environment", &NodeSelection::environments},
    {"affected_by", &NodeSelection::affected_by},
};

std::string selector_string(std::string_view key, const Value& value) {
  if (value.is_string() || value.is_number() || value.is_boolean()) return display(value);
  throw Error("selector-malformed", "'{}' takes a string or a list of strings, not {}", key, a_type_label(value));
}

std::vector<std::string> selector_entries(std::string_view key, const Value& given) {
  std::vector<std::string> entries;
  for (const Value& item : flatten(given)) {
    if (key != "fact" || !item.is_hash()) {
      entries.push_back(selector_string(key, item));
      continue;
    }
    for (const auto& [path, value] : item.as_hash()) {
      entries.push_back(fmt::format("{}={}", display(path), selector_string(display(path), value)));
    }
  }
  // Left empty, it would mean every node.
  if (entries.empty()) throw Error("selector-malformed", "'{}' is empty", key);
  return entries;
}

const SelectorKind& selector_kind(std::string_view key) {
  if (const auto* kind = find_where(kSelectorKinds, [&](const SelectorKind& one) { return one.key == key; }))
    return *kind;
  throw Error("selector-unknown", "nodes cannot be selected by '{}'", key)
      .suggest(key, {"name", "class", "fact", "environment", "affected_by", "not"})
      .note("the keys are name, class, fact, environment, affected_by and not");
}

void add_selectors(NodeSelection& selection, const Value& data, bool negated) {
  Hash by_name;
  for (const auto& [key, value] : data.is_hash() ? data.as_hash() : by_name.set("name", data)) {
    if (key == "not" && !negated) {
      add_selectors(selection, value, true);
      continue;
    }
    const SelectorKind& kind = selector_kind(display(key));
    for (const std::string& entry : selector_entries(kind.key, value)) {
      (selection.*kind.entries).push_back(negated ? "!" + entry : entry);
    }
  }
}

}  // namespace

NodeSelection NodeSelection::from_data(const Value& data) {
  NodeSelection selection;
  add_selectors(selection, data, false);
  return selection;
}

Value NodeSelection::to_data() const {
  Hash data;
  for (const SelectorKind& kind : kSelectorKinds) {
    if (!(this->*kind.entries).empty()) data.set(kind.key, Value::strings(this->*kind.entries));
  }
  return Value::hash(std::move(data));
}

std::string NodeSelection::describe() const {
  std::vector<std::string> words;
  for (const SelectorKind& kind : kSelectorKinds) {
    const bool is_name = kind.key == "name";
    for (const std::string& entry : this->*kind.entries) {
      const std::string flag = entry.starts_with('!')
                                   ? (is_name ? "--not " : fmt::format("--not-{} ", kind.key))
                                   : (is_name ? "" : fmt::format("--{} ", replace_all(kind.key, "_", "-")));
      words.push_back(flag + std::string(without_prefix(entry, "!")));
    }
  }
  return words.empty() ? "*" : join(words, " ");
}

}  // namespace bunraku
