#include "store/selection.h"

#include "store/health/period.h"
#include "store/health/states.h"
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
    {"status", &NodeSelection::states},
};

constexpr std::pair<std::string_view, std::string NodeSelection::*> kTimeSelectors[] = {
    {"since", &NodeSelection::since}, {"until", &NodeSelection::until}};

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
      .suggest(key, {"name", "class", "fact", "environment", "affected_by", "status", "since", "until", "not"})
      .note("the keys are name, class, fact, environment, affected_by, status, since, until and not");
}

/// False if `key` is no selector of time.
bool add_time_selector(NodeSelection& selection, const Value& key, const Value& value, bool negated) {
  const auto* kind = find_where(kTimeSelectors, [&](const auto& one) { return key == one.first; });
  if (kind == nullptr) return false;
  if (negated) throw Error("selector-malformed", "'{}' cannot be negated", kind->first);
  if (value.is_container()) throw Error("selector-malformed", "'{}' takes one duration or time", kind->first);
  const std::string& text = selection.*kind->second = display(value);
  health::parse_moment(text, epoch_millis());
  return true;
}

void add_selectors(NodeSelection& selection, const Value& data, bool negated) {
  Hash by_name;
  for (const auto& [key, value] : data.is_hash() ? data.as_hash() : by_name.set("name", data)) {
    if (key == "not" && !negated) {
      add_selectors(selection, value, true);
      continue;
    }
    if (add_time_selector(selection, key, value, negated)) continue;
    const SelectorKind& kind = selector_kind(display(key));
    for (const std::string& entry : selector_entries(kind.key, value)) {
      if (kind.key == "status") health::parse_states({std::string(without_prefix(entry, "!"))});
      (selection.*kind.entries).push_back(negated ? "!" + entry : entry);
    }
  }
}

}  // namespace

Value part_of_fact(Value fact, const Array& path) {
  for (const Value& step : std::span(path).subspan(1)) {
    const auto position = static_cast<size_t>(step.integer_or(-1));
    fact = fact.is_array() && position < fact.as_array().size() ? fact.as_array()[position] : fact.get(display(step));
  }
  return fact;
}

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
  for (const auto& [key, text] : kTimeSelectors) {
    if (!(this->*text).empty()) data.set(key, Value::string(this->*text));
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
  for (const auto& [key, text] : kTimeSelectors) {
    if (!(this->*text).empty()) words.push_back(fmt::format("--{} {}", key, this->*text));
  }
  return words.empty() ? "*" : join(words, " ");
}

}  // namespace bunraku
