#include "preview/diff/variants.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "support/function_ref.h"
#include "support/ranges.h"
#include "support/string_map.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

using Positions = std::vector<size_t>;

/// Two variants are as quick to read as one with a note.
constexpr size_t kFewestInSet = 3;
/// If more variants than this are like no other, being unlike is the rule, and they are shown by example too.
constexpr size_t kMostLoneVariants = 10;
/// A word is agreed on if this share of the nodes have it.
constexpr size_t kAgreedPercent = 70;

/// These choose what is done, so they are never just a node's value.
constexpr std::string_view kKeywords[] = {"absent", "directory", "disabled", "enabled", "false", "file", "installed",
                                          "latest", "link",      "no",       "null",    "off",   "on",   "present",
                                          "purged", "running",   "stopped",  "true",    "yes"};

size_t mixed_hash(size_t seed, size_t more) { return (seed ^ more) * 0x9E3779B97F4A7C15 + (seed >> 29) + 1; }
size_t mixed_hash(size_t seed, std::string_view more) { return mixed_hash(seed, std::hash<std::string_view>()(more)); }

/// An address, a version, a path or a key is one token.
bool ends_token(char c) { return is_space(c) || contains(std::string_view(",;=()[]{}<>\"'"), c); }

std::vector<std::string_view> tokens_of(std::string_view text, bool (*ends)(char)) {
  std::vector<std::string_view> tokens;
  for (auto start = text.begin(); (start = std::find_if_not(start, text.end(), ends)) != text.end();) {
    const auto end = std::find_if(start, text.end(), ends);
    tokens.emplace_back(std::exchange(start, end), end);
  }
  return tokens;
}

/// As opposed to a number, an address, a key or a node's masked name.
bool is_plain_word(std::string_view token) {
  return std::ranges::none_of(token, [](char c) { return is_digit(c) || c == '\1' || c == '\2'; });
}

/// Which forms of line the text has, whatever their order and however long their lists.
size_t form_of_text(std::string_view text) {
  std::set<size_t> forms;
  for (const std::string_view line : split(text, "\n")) {
    if (line.empty()) continue;
    size_t form = mixed_hash(0, line.substr(0, 1));
    std::string last;
    for (const std::string_view token : tokens_of(line.substr(1), ends_token)) {
      std::string sort = ascii_lower(token);
      if (!contains(kKeywords, sort)) sort = is_plain_word(token) ? "word" : "number";
      if (sort != last) form = mixed_hash(form, last = std::move(sort));
    }
    forms.insert(form);
  }
  return std::accumulate(forms.begin(), forms.end(), size_t{0}, [](size_t a, size_t b) { return mixed_hash(a, b); });
}

/// What a variant has in one place.
struct Trait {
  size_t place = 0;  ///< 0 for a trait that is no token.
  size_t value = 0;  ///< Together with the place.
  bool is_word = false;
  /// If not 0, the trait tells only where the nodes agree on this other value: a list may just be shorter.
  size_t opposite = 0;
};

std::vector<Trait> traits_of(const Variant& variant) {
  std::vector<Trait> traits;
  for (const std::string_view word : tokens_of(variant.title, [](char c) { return c >= ' ' && !is_word(c); })) {
    if (is_plain_word(word)) traits.push_back({mixed_hash(1, word), mixed_hash(1, word)});
  }
  std::map<char, size_t> line_counts;
  for (const std::string_view line : split(variant.text, "\n")) {
    if (line.empty()) continue;
    size_t place = mixed_hash(mixed_hash(2, line.substr(0, 1)), ++line_counts[line[0]]);
    const std::vector<std::string_view> tokens = tokens_of(line.substr(1), ends_token);
    traits.push_back({0, mixed_hash(mixed_hash(place, 4), tokens.size())});
    for (const std::string_view token : tokens) {
      place = mixed_hash(place, 1);
      const bool word = is_plain_word(token);
      traits.push_back({place, mixed_hash(place, token), word});
      traits.push_back({.value = mixed_hash(place, word ? 2 : 3), .opposite = mixed_hash(place, word ? 3 : 2)});
    }
  }
  for (const auto& [side, count] : line_counts) traits.push_back({0, mixed_hash(mixed_hash(3, side), count)});
  return traits;
}

bool nodes_are_less(const NodeSet* a, const NodeSet* b) { return *a < *b; }

class VariantSorter {
 public:
  explicit VariantSorter(std::span<const Variant> variants) : variants_(variants) {}

  std::vector<VariantSet> sort() {
    Positions all(variants_.size());
    std::iota(all.begin(), all.end(), 0);
    const StringSet fixed = fixed_titles();
    const auto title_key = [&](const Variant& variant) {
      return mixed_hash(0, fixed.contains(variant.title) ? variant.title : "");
    };
    for (const Positions& of_title : divided(all, title_key)) add_sets(of_title);
    return std::move(sets_);
  }

 private:
  /// In the order of their first members.
  std::vector<Positions> divided(const Positions& members, FunctionRef<size_t(const Variant&)> key_of) const {
    std::vector<Positions> parts;
    std::unordered_map<size_t, size_t> numbers;
    for (const size_t member : members) {
      const size_t number = numbers.try_emplace(key_of(variants_[member]), parts.size()).first->second;
      (number == parts.size() ? parts.emplace_back() : parts[number]).push_back(member);
    }
    return parts;
  }

  /// The titles that are no node's own: most nodes have them, or the same nodes have another title too.
  StringSet fixed_titles() const {
    StringMap<NodeSet> by_title;
    NodeSet all;
    for (const Variant& variant : variants_) {
      for (NodeSet* nodes : {&by_title[variant.title], &all})
        nodes->insert(nodes->end(), variant.nodes->begin(), variant.nodes->end());
    }
    sort_unique(all);
    std::map<NodeSet, size_t> title_counts;
    for (auto& [title, nodes] : by_title) {
      sort_unique(nodes);
      if (nodes.size() > 1) ++title_counts[nodes];
    }
    StringSet fixed;
    for (const auto& [title, nodes] : by_title) {
      if (nodes.size() * 2 > all.size() || value_or_empty(title_counts, nodes) > 1) fixed.insert(title);
    }
    return fixed;
  }

  /// By the traits that cannot be each node's own: those that most agree on, and a choice between two words.
  std::vector<Positions> divided_by_traits(const Positions& members) const {
    if (members.size() < kFewestInSet) return {members};
    std::unordered_map<size_t, size_t> node_counts;   // By value.
    std::unordered_map<size_t, size_t> value_counts;  // By place.
    size_t total = 0;
    for (const size_t member : members) {
      const size_t weight = variants_[member].nodes->size();
      total += weight;
      for (const Trait& trait : traits_of(variants_[member])) {
        if (!node_counts.contains(trait.value)) ++value_counts[trait.place];
        node_counts[trait.value] += weight;
      }
    }
    const auto is_agreed = [&](size_t value) {
      return value_or_empty(node_counts, value) * 100 >= total * kAgreedPercent;
    };
    return divided(members, [&](const Variant& variant) {
      size_t key = 0;
      for (const auto& [place, value, is_word, opposite] : traits_of(variant)) {
        if (is_agreed(opposite != 0 ? opposite : value) || (is_word && value_counts[place] == 2))
          key = mixed_hash(key, value);
      }
      return key;
    });
  }

  /// Variants that are on the very same nodes do not differ by node.
  size_t count_node_sets(const Positions& members) const {
    std::set<const NodeSet*, decltype(&nodes_are_less)> sets(nodes_are_less);
    for (const size_t member : members) sets.insert(variants_[member].nodes);
    return sets.size();
  }

  void add_sets(const Positions& members) {
    Positions lone;
    for (const Positions& of_form : divided(members, [](const Variant& each) { return form_of_text(each.text); })) {
      for (Positions& alike : divided_by_traits(of_form)) {
        if (count_node_sets(alike) >= kFewestInSet) {
          sets_.push_back({std::move(alike)});
        } else {
          lone.insert(lone.end(), alike.begin(), alike.end());
        }
      }
    }
    std::ranges::sort(lone);
    if (count_node_sets(lone) > kMostLoneVariants) return sets_.push_back({std::move(lone), false});
    for (const size_t member : lone) sets_.push_back({{member}});
  }

  std::span<const Variant> variants_;
  std::vector<VariantSet> sets_;
};

}  // namespace

std::vector<VariantSet> sort_variants(std::span<const Variant> variants) {
  if (variants.size() == 1) return {{{0}}};
  return VariantSorter(variants).sort();
}

}  // namespace bunraku::preview
