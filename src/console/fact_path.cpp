#include "console/fact_path.h"

#include "store/selection.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/dotted_key.h"

namespace bunraku::console {
namespace {

bool is_bare_key(std::string_view key) {
  return consists_of(key, [](char c) { return is_word(c) || c == '-' || c == '/' || c == ':'; }) &&
         key.find_first_not_of("-0123456789") != std::string_view::npos;
}

void add_leaves(std::vector<FactLeaf>& leaves, const FactPath& path, const Value& value) {
  if (!value.is_hash() || value.as_hash().empty()) return leaves.push_back({path, value});
  check_stack();
  std::vector<Hash::Entry> entries(value.as_hash().begin(), value.as_hash().end());
  std::ranges::sort(entries, {}, [](const Hash::Entry& entry) { return entry.key.as_string(); });
  for (const auto& [key, item] : entries) add_leaves(leaves, path.child(key), item);
}

}  // namespace

FactPath::FactPath(std::string_view text) : steps_(split_dotted_key(text).value_or(Array())) {
  if (steps_.empty())
    throw Error("selector-malformed", "'{}' is not the path of a fact", text).note("the form is os.release.major");
}

std::string FactPath::name() const { return display(steps_.front()); }

FactPath FactPath::child(const Value& key) const {
  Array steps = steps_;
  steps.push_back(key);
  return FactPath(std::move(steps));
}

std::string FactPath::text() const {
  std::string text;
  for (const Value& step : steps_) {
    const std::string key = display(step);
    const std::string_view quote = step.is_integer() || is_bare_key(key) ? "" : contains(key, '"') ? "'" : "\"";
    text += fmt::format("{0}{1}{2}{1}", text.empty() ? "" : ".", quote, key);
  }
  return text;
}

std::string FactPath::selector(std::string_view value) const {
  std::string selector = text() + "=";
  for (const char c : value) selector.append(contains("*?[\\", c) ? "\\" : "").push_back(c);
  return selector;
}

Value FactPath::within(Value fact) const { return part_of_fact(std::move(fact), steps_); }

pql::Field FactPath::field() const {
  const bool is_trusted = name() == "trusted";
  pql::Field field{.name = is_trusted ? "trusted" : "facts", .path = steps_};
  field.path.front() = Value::string(name());
  if (is_trusted) field.path.erase(field.path.begin());
  field.text = field.name;
  for (const Value& step : field.path)
    field.text += step.is_integer() ? fmt::format("[{}]", step.as_integer()) : fmt::format(".\"{}\"", step.as_string());
  return field;
}

std::vector<FactLeaf> fact_leaves(const NodeFacts& facts) {
  Hash all = facts.facts.hash_or_empty();
  if (!facts.trusted.is_undef()) all.set("trusted", facts.trusted);
  std::vector<FactLeaf> leaves;
  if (!all.empty()) add_leaves(leaves, FactPath(Array()), Value::hash(std::move(all)));
  return leaves;
}

}  // namespace bunraku::console
