// `String.new`: choosing a format for each value by its type, and laying out containers.

#include <algorithm>

#include "support/ranges.h"
#include "support/stack_guard.h"
#include "value/conversion.h"
#include "value/conversion/format.h"
#include "value/iteration.h"
#include "value/types/shape.h"

namespace bunraku::types {
namespace {

struct FormatRule;
/// The first rule that suits a value applies.
using FormatRules = std::vector<FormatRule>;

struct FormatRule {
  TypeRef type;
  Format format;
  bool built_in = false;
  // For containers.
  std::string separator = ", ";
  std::string arrow = " => ";
  FormatRules for_elements = {};

  bool suits(const Value& value) const {
    // For the built-in rules the answer is the same without working out the value's type.
    if (built_in) return type->is(Sort::Object) ? value.is(Kind::Object) : type->instance(value);
    return type->assignable(*infer_detailed(value));
  }
};

FormatRule built_in_rule(Sort sort, std::string_view format) { return {plain(sort), Format::parse(format), true}; }

const FormatRules& element_rules() {
  static const FormatRules rules{built_in_rule(Sort::Any, "%p")};
  return rules;
}

const FormatRules& default_rules() {
  static const FormatRules rules{built_in_rule(Sort::Object, "%p"),  built_in_rule(Sort::Float, "%f"),
                                 built_in_rule(Sort::Numeric, "%d"), built_in_rule(Sort::Array, "%a"),
                                 built_in_rule(Sort::Hash, "%h"),    built_in_rule(Sort::Binary, "%B"),
                                 built_in_rule(Sort::Any, "%s")};
  return rules;
}

const FormatRule& rule_for(const Value& value, const FormatRules& rules) {
  const FormatRule* found = find_where(rules, [&](const FormatRule& rule) { return rule.suits(value); });
  return found != nullptr ? *found : default_rules().back();
}

/// Narrower types go first; unrelated ones by a fixed rank, or else by name.
bool goes_no_later(const Type& a, const Type& b) {
  if (a.assignable(b) != b.assignable(a)) return b.assignable(a);
  static constexpr Sort kRanked[] = {Sort::Struct,  Sort::Hash, Sort::Tuple, Sort::Array,
                                     Sort::Pattern, Sort::Enum, Sort::String};
  const Sort* rank_a = std::ranges::find(kRanked, a.sort());
  const Sort* rank_b = std::ranges::find(kRanked, b.sort());
  return rank_a != std::end(kRanked) && rank_b != std::end(kRanked) ? rank_a <= rank_b : a.to_string() <= b.to_string();
}

/// That order is not transitive, so the result depends on the method. Ruby's is a merge sort that halves like this.
FormatRules sorted_rules(FormatRules rules) {
  if (rules.size() < 2) return rules;
  const auto middle = rules.begin() + static_cast<ptrdiff_t>(rules.size() / 2);
  const FormatRules first = sorted_rules({rules.begin(), middle});
  const FormatRules second = sorted_rules({middle, rules.end()});
  size_t i = 0;
  size_t j = 0;
  for (FormatRule& slot : rules) {
    const bool from_first = j == second.size() || (i < first.size() && goes_no_later(*first[i].type, *second[j].type));
    slot = from_first ? first[i++] : second[j++];
  }
  return rules;
}

/// A given rule replaces the built-in ones for its own type and for narrower types.
FormatRules merged_rules(FormatRules rules, const FormatRules& given) {
  std::erase_if(rules, [&](const FormatRule& rule) {
    return std::ranges::any_of(given, [&](const FormatRule& wider) {
      return !wider.type->equals(*rule.type) && wider.type->assignable(*rule.type);
    });
  });
  for (FormatRule rule : given) {
    FormatRule* same = find_where(rules, [&](const FormatRule& known) { return known.type->equals(*rule.type); });
    if (same == nullptr) {
      rules.push_back(std::move(rule));
      continue;
    }
    const bool container = rule.type->is(Sort::Array) || rule.type->is(Sort::Hash);
    if (container && !rule.for_elements.empty()) rule.for_elements = merged_rules(element_rules(), rule.for_elements);
    rule.built_in = true;
    *same = std::move(rule);
  }
  return sorted_rules(std::move(rules));
}

FormatRules read_rules(const Hash& formats) {
  FormatRules rules;
  for (const Hash::Entry& entry : formats) {
    const Hash settings = entry.value.is_hash() ? entry.value.as_hash() : Hash{{"format", entry.value}};
    if (!settings.contains("format"))
      throw Error("string-format", "the settings for {} need a 'format'", entry.key.as<Type>().to_source());
    FormatRule rule{type_in(entry.key), Format::parse(settings.get("format").as_string())};
    if (const Value* separator = settings.find("separator")) rule.separator = separator->as_string();
    if (const Value* arrow = settings.find("separator2")) rule.arrow = arrow->as_string();
    if (const Value* inner = settings.find("string_formats")) rule.for_elements = read_rules(inner->as_hash());
    rules.push_back(std::move(rule));
  }
  return rules;
}

void drop_trailing_space(std::string& text) {
  while (!text.empty() && is_space(text.back())) text.pop_back();
}

std::pair<std::string, std::string> brackets(const Format& format, std::string_view usual) {
  constexpr std::string_view kPairs = "[]{}()<>||";
  for (size_t i = 0; i < kPairs.size(); i += 2) {
    if (format.has(kPairs[i])) return {{kPairs[i]}, {kPairs[i + 1]}};
  }
  if (format.has(' ')) return {};
  return {{usual[0]}, {usual[1]}};
}

/// Where a value stands among the containers around it.
struct Nesting {
  int depth = 0;
  bool in_array = false;
  bool indented = false;  ///< Whether that array has the flag `#`.

  std::string new_line(int extra = 0) const { return "\n" + std::string(2 * static_cast<size_t>(depth + extra), ' '); }
  /// Within an array, an indented container starts a line.
  std::string opening(const Format& format) const {
    return in_array && (indented || format.alternative()) ? new_line() : "";
  }
};

class ValueFormatter {
 public:
  explicit ValueFormatter(const FormatRules& rules) : rules_(rules) {}

  std::string write(const Value& value, const FormatRules& rules, Nesting nesting) const {
    check_stack();
    if (value.is(Kind::Iterator)) return ValueFormatter(rules).write(Value::array(elements_of(value)), rules, nesting);
    const FormatRule& rule = rule_for(value, rules);
    if (value.is_array()) return write_array(value.as_array(), rule, nesting);
    if (value.is_hash()) return write_hash(value, rule, nesting);
    const bool indented = nesting.indented || rule.format.alternative();
    return format_single(value, rule.format, indented ? std::optional(nesting.depth) : std::nullopt);
  }

 private:
  std::string write_element(const Value& value, const FormatRule& container, Nesting nesting) const {
    if (value.is_container() || value.is(Kind::Object)) return write(value, rules_, nesting);
    return write(value, container.for_elements.empty() ? element_rules() : container.for_elements, nesting);
  }

  /// Whether some run of elements that are not containers is longer than the width.
  static bool overflows(const Array& items, const std::vector<std::string>& strings, const Format& format) {
    size_t run = 0;
    for (size_t i = 0; format.alternative() && format.width && i < items.size(); ++i) {
      run = items[i].is_container() ? 0 : run + utf8::count(strings[i]);
      if (run > *format.width) return true;
    }
    return false;
  }

  std::string write_array(const Array& items, const FormatRule& rule, Nesting nesting) const {
    const Format& format = rule.format;
    if (!contains("asp", format.letter)) throw format.unsuitable("Array", "asp");
    std::vector<std::string> strings;
    for (const Value& item : items)
      strings.push_back(write_element(item, rule, {nesting.depth + 1, true, format.alternative()}));
    const bool one_per_line = overflows(items, strings, format);

    const auto [open, close] = brackets(format, "[]");
    std::string out = nesting.opening(format) + open;
    for (size_t i = 0; i < items.size(); ++i) {
      const bool starts_line =
          !items[i].is_container() && (one_per_line || (format.alternative() && i > 0 && items[i - 1].is_container()));
      if (i > 0) out += rule.separator;
      if (i > 0 && starts_line && !out.ends_with('\n')) drop_trailing_space(out);
      if (starts_line) out += i > 0 ? nesting.new_line(1) : " ";
      if (out.ends_with(' ') && strings[i].starts_with('\n')) drop_trailing_space(out);
      out += strings[i];
    }
    return out + close;
  }

  std::string write_hash(const Value& hash, const FormatRule& rule, Nesting nesting) const {
    const Format& format = rule.format;
    if (format.letter == 'a') return write(Value::array(elements_of(hash)), rules_, nesting);
    if (!contains("hsp", format.letter)) throw format.unsuitable("Hash", "hasp");
    const Nesting inside{nesting.depth + 1};
    std::string separator = rule.separator;
    if (format.alternative() && !separator.ends_with('\n')) drop_trailing_space(separator);
    const std::string before_entry = format.alternative() ? inside.new_line() : "";

    std::vector<std::string> entries;
    for (const Hash::Entry& entry : hash.as_hash()) {
      entries.push_back(before_entry + write_element(entry.key, rule, inside) + rule.arrow +
                        write_element(entry.value, rule, inside));
    }
    const auto [open, close] = brackets(format, "{}");
    const std::string end = format.alternative() ? (entries.empty() ? "\n" : "") + nesting.new_line() : "";
    return nesting.opening(format) + open + join(entries, separator) + end + close;
  }

  const FormatRules& rules_;
};

FormatRules rules_from(const Value& value, const Value& formats) {
  if (formats.is_hash()) return merged_rules(default_rules(), read_rules(formats.as_hash()));
  if (!value.is_container()) {
    const Format format = Format::parse(formats.as_string());
    return value.is(Kind::Iterator) ? default_rules() : FormatRules{{plain(Sort::Any), format, true}};
  }
  // One format for an array also holds for the arrays within it, and likewise for a hash.
  return rules_from(value, Value::hash(Hash().set(plain(value.is_array() ? Sort::Array : Sort::Hash), formats)));
}

}  // namespace
}  // namespace bunraku::types

namespace bunraku {

std::string format_value(const Value& value, const Value& formats) {
  if (formats.is_default())
    return types::ValueFormatter(types::default_rules()).write(value, types::default_rules(), {});
  const types::FormatRules rules = types::rules_from(value, formats);
  return types::ValueFormatter(rules).write(value, rules, {});
}

}  // namespace bunraku
