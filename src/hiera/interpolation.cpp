#include "hiera/interpolation.h"

#include <algorithm>

#include "environment/legacy_facts.h"
#include "hiera/explanation.h"
#include "hiera/key.h"
#include "hiera/lookup.h"
#include "hiera/observer.h"
#include "support/error.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "value/display.h"
#include "value/nested.h"

namespace bunraku::hiera {
namespace {

bool stands_for_nothing(std::string_view expression) {
  constexpr std::string_view kEmptyForms[] = {"", "::", "''", "\"\"", "'::'", "\"::\""};
  return contains(kEmptyForms, expression);
}

/// Splits `name('argument')`. Anything else is a variable's name.
void split_method(std::string_view expression, Placeholder& placeholder) {
  placeholder.argument = expression;
  const size_t open = expression.find('(');
  if (open == 0 || open == std::string_view::npos || expression.size() < open + 5 || !expression.ends_with(')')) return;
  const std::string_view name = expression.substr(0, open);
  const char quote = expression[open + 1];
  if ((quote != '\'' && quote != '"') || expression.find(quote, open + 2) != expression.size() - 2) return;
  if (!std::all_of(name.begin(), name.end(), is_word)) return;
  placeholder.method = name;
  placeholder.argument = expression.substr(open + 2, expression.size() - open - 4);
}

const Value* entry_in(const Value& hash, const Value& key) {
  return hash.is_hash() ? hash.as_hash().find(key) : nullptr;
}

std::optional<std::string> hint_for_legacy_fact(const Search& search, std::string_view name) {
  return legacy_fact_hint(name, FactSyntax::Hiera, search.lookup.settings(),
                          [&](std::string_view fact) { return search.caller.fact(fact).has_value(); });
}

}  // namespace

std::optional<Placeholder> Placeholder::find(std::string_view text, size_t start) {
  const size_t open = text.find("%{", start);
  const size_t close = text.find('}', open);
  if (close == std::string_view::npos) return std::nullopt;
  Placeholder placeholder{.begin = open, .end = close + 1};
  const std::string_view expression = trim(text.substr(open + 2, close - open - 2));
  if (!stands_for_nothing(expression)) split_method(expression, placeholder);
  return placeholder;
}

std::optional<Value> read_variable(const Search& search, Symbol name) {
  if (!search.version3) return search.caller.variable(name);
  std::optional<Value> value;
  if (name == "calling_class") {
    value = Value::string(search.caller.calling_class());
  } else if (name == "calling_class_path") {
    value = Value::string(replace_all(search.caller.calling_class(), "::", "/"));
  } else {
    value = search.caller.variable(name == "calling_module" ? Symbol("module_name") : name);
  }
  return value && *value == "" ? Value() : value;
}

Value Interpolator::fill(const Value& value) {
  return map_strings(value, [&](const Value& text) {
    return contains(text.as_string(), "%{") ? fill_string(text.as_string()) : text;
  });
}

std::string Interpolator::fill_to_string(std::string_view text) {
  return contains(text, "%{") ? ruby_to_s(fill_string(text)) : std::string(text);
}

Value Interpolator::fill_string(std::string_view text) {
  check_stack();
  const Trace trace(search_.explanation, Step::Sort::Interpolation, text);
  std::string out;
  size_t done = 0;
  while (const auto placeholder = Placeholder::find(text, done)) {
    out.append(text.substr(done, placeholder->begin - done));
    done = placeholder->end;
    const std::string_view method = placeholder->method;
    if (placeholder->argument.empty()) continue;
    if (method == "alias" && methods_ == Methods::Allowed && (placeholder->begin != 0 || done != text.size())) {
      throw Error("hiera-alias-in-text", "alias() must be the whole of a value; within a string, use lookup()");
    }
    search_.lookup.expansion().count_placeholder();
    const Value value = evaluate(method, placeholder->argument);
    if (method == "alias") return value;
    // What was filled in is filled in again, and must not lead back to itself.
    const Lookup::LoopGuard guard(search_.lookup, placeholder->argument, method.empty() || method == "scope");
    const std::string filling = ruby_to_s(fill(value));
    search_.lookup.expansion().count_bytes(filling);
    out += filling;
  }
  return Value::string(out.append(text.substr(done)));
}

Value Interpolator::evaluate(std::string_view method, std::string_view argument) {
  if (method.empty()) return variable(argument);
  if (methods_ == Methods::Refused) {
    throw Error("hiera-method-refused", "%{{{}(...)}} works in data only; here, name a variable", method);
  }
  if (method == "scope") return variable(argument);
  if (method == "literal") return Value::string(argument);
  if (method != "lookup" && method != "hiera" && method != "alias") {
    throw Error("hiera-method-unknown", "interpolation has no method '{}'", method)
        .suggest(method, {"lookup", "hiera", "alias", "literal", "scope"});
  }
  const Value key = Value::string(argument);
  if (const Value* given = entry_in(search_.overrides, key)) return *given;
  if (auto found = search_.lookup.find(argument, Value(), search_)) return *found;
  const Value* fallback = entry_in(search_.defaults, key);
  return fallback != nullptr ? *fallback : Value::string("");
}

Value Interpolator::variable(std::string_view expression) {
  const Key key(expression);
  const Trace trace(search_.explanation, Step::Sort::Variable, expression);
  std::optional<Value> value;
  const bool names_a_fact = (key.root() == "facts" || key.root() == "::facts") && !key.path().empty() &&
                            key.path().front().is_string() && entry_in(search_.overrides, key.root()) == nullptr;
  if (!names_a_fact) {
    value = key.dig(root_variable(key));
  } else if (const auto fact = search_.caller.fact(key.path().front().as_string())) {
    value = key.dig(*fact, 1);
  } else if (const auto hint = hint_for_legacy_fact(search_, key.path().front().as_string())) {
    search_.lookup.warn_of_unknown_variable(
        fmt::format("Hiera reads %{{{}}}, which is not set; {}", expression, *hint));
  }
  const bool is_set = value && !value->is_undef();
  trace.outcome(expression, is_set ? value : std::nullopt);
  if (Observer* observer = watches_ != nullptr ? search_.lookup.observer() : nullptr)
    observer->hierarchy_variable_read(expression, is_set);
  return value.value_or(Value());
}

Value Interpolator::root_variable(const Key& key) {
  if (const Value* given = entry_in(search_.overrides, key.root())) return *given;
  if (const Value* bound = bound_.find(key.root())) return *bound;
  const Symbol name(key.root().as_string());
  const std::optional<Value> value = read_variable(search_, name);
  watch(name, value);
  if (value) return *value;
  if (const Value* fallback = entry_in(search_.defaults, key.root())) return *fallback;
  search_.lookup.report_unknown_variable(name, watches_ != nullptr, hint_for_legacy_fact(search_, name));
  return {};
}

void Interpolator::watch(Symbol name, const std::optional<Value>& value) {
  if (watches_ == nullptr) return;
  // Once set, a qualified variable is the same in every scope, and no scope can hide these two.
  const bool settled = name.view().starts_with("::") || name == "trusted" || name == "facts";
  if (settled && value && !value->is_undef()) return;
  if (std::none_of(watches_->begin(), watches_->end(), [&](const Watch& other) { return other.name == name; })) {
    watches_->push_back({name, value.value_or(Value())});
  }
}

}  // namespace bunraku::hiera
