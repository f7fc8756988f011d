#include "preview/diff/outline.h"

#include <algorithm>
#include <map>

#include "environment/legacy_facts.h"
#include "preview/diff/summary.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kMostDiffLines = 100;
constexpr size_t kLongestLine = 1000;
constexpr size_t kMostSamples = 3;
constexpr size_t kLongestSample = 160;

struct ConcernWords {
  std::string_view section;
  std::string_view kind;  ///< Empty where the mark decides.
};

/// In the order of Concern.
constexpr ConcernWords kConcernWords[] = {{"Nodes that stop compiling", "stops compiling"},
                                          {"Nodes with no catalog to compare with", "no catalog"},
                                          {"Services that would restart", "restart"},
                                          {"Resources that are made absent", "made absent"},
                                          {"Resources that leave the catalog", "removed"},
                                          {"New dependency cycles", "cycle"},
                                          {"Resources", ""},
                                          {"Nodes that now compile", "now compiles"},
                                          {"Classes and defined resources", ""},
                                          {"Ordering", "ordering"},
                                          {"Unstable: these differ between two compiles of the same code", "unstable"},
                                          {"Nodes that fail on both sides", "fails on both sides"}};

/// Empty if the cause names no fact.
std::string describe_facts(const UpgradeCause& cause) {
  const auto with_replacement = [](const std::string& name) {
    const std::optional<std::string> replacement = legacy_fact_replacement(name, FactSyntax::Manifest);
    return replacement ? fmt::format("{} (see {})", name, *replacement) : name;
  };
  if (cause.facts.empty()) return "";
  return printable(fmt::format("because of the fact{} {}", cause.facts.size() > 1 ? "s" : "",
                               join(strings_of(cause.facts, with_replacement), ", ")));
}

/// The first of a variant's new lines that the example lacks, or else the first of any sort.
std::string_view telling_line(const Outline::Item& variant, const Outline::Item& example) {
  StringSet known;
  for (const Outline::Line& line : example.lines) known.insert(line.text);
  std::string_view fallback;
  for (const auto& [text, is_of_diff] : variant.lines) {
    if (known.contains(text)) continue;
    if (!is_of_diff || text.starts_with('+')) return trim(text);
    if (fallback.empty() && text.starts_with('-')) fallback = text;
  }
  return fallback;
}

class Outliner {
 public:
  Outliner(const FleetDifference& difference, bool whole) : difference_(difference), whole_(whole) {}

  Outline outline() const {
    Outline outline{.title = printable(fmt::format("From {} to {}", difference_.old_label, difference_.new_label))};
    add_summary(outline, difference_);
    const bool none_compiles = difference_.failed_nodes.size() == difference_.nodes.size();
    // An upgrade goes by cause, and all that has none by concern.
    std::map<std::pair<UpgradeCause::Kind, size_t>, Outline::Section> sections;
    for (const Cluster& cluster : difference_.clusters) {
      if (cluster.concern == Concern::OldFailure && !whole_ && !none_compiles) continue;
      const bool has_cause = cluster.cause.kind != UpgradeCause::Kind::None;
      const auto concern = static_cast<size_t>(cluster.concern);
      Outline::Section& section = sections[{cluster.cause.kind, has_cause ? 0 : concern}];
      section.title = has_cause ? title_of(cluster.cause.kind) : kConcernWords[concern].section;
      section.entries.push_back(entry_of(cluster));
    }
    for (auto& [key, section] : sections) outline.sections.push_back(std::move(section));
    return outline;
  }

 private:
  using Item = Outline::Item;

  Outline::Entry entry_of(const Cluster& cluster) const {
    Outline::Entry entry{.rank = static_cast<size_t>(&cluster - difference_.clusters.data()),
                         .concern = cluster.concern,
                         .mark = mark_of(difference_, cluster),
                         .kind = kConcernWords[static_cast<size_t>(cluster.concern)].kind,
                         .example = item_of(cluster.concern, cluster.members[0])};
    if (entry.kind.empty()) entry.kind = entry.mark == '+' ? "added" : entry.mark == '-' ? "removed" : "changed";
    if (!contains(entry.example.heading, "is a legacy fact")) entry.cause = describe_facts(cluster.cause);
    if (cluster.members.size() == 1) return entry;
    add_variants(entry, cluster);
    entry.example.nodes = cluster.nodes;
    entry.example.node_summary = printable(some_nodes(difference_.nodes, cluster.nodes));
    return entry;
  }

  void add_variants(Outline::Entry& entry, const Cluster& cluster) const {
    const size_t count = cluster.members.size();
    const bool same_edit = cluster.likeness == Cluster::Likeness::SameEdit;
    entry.is_same_edit = same_edit;
    entry.note = same_edit ? fmt::format("the same change to {} resources", count)
                           : fmt::format("{} variants{}; this one is on {}", count,
                                         cluster.likeness == Cluster::Likeness::None ? " of many forms" : "",
                                         nodes_in_brief(entry.example.nodes));
    for (size_t i = 1; i < count && i <= kMostSamples; ++i) {
      const Item other = item_of(cluster.concern, cluster.members[i]);
      const std::string sample = same_edit ? "also " + other.heading : sample_of(other, entry);
      entry.samples.push_back(abridged(sample, kLongestSample));
    }
    if (count > kMostSamples + 1)
      entry.samples.push_back(fmt::format("and {} more; --all shows them", count - kMostSamples - 1));
    if (!whole_) return;
    for (const uint32_t member : cluster.members) entry.variants.push_back(item_of(cluster.concern, member));
  }

  std::string sample_of(const Item& variant, const Outline::Entry& entry) const {
    std::string sample = fmt::format("on {}:", nodes_in_brief(variant.nodes));
    if (variant.heading != entry.example.heading) sample += " " + variant.heading;
    const std::string_view line = is_failure(entry.concern) ? "" : telling_line(variant, entry.example);
    return line.empty() ? sample : fmt::format("{} {}", sample, line);
  }

  std::string nodes_in_brief(const NodeSet& nodes) const {
    return printable(some_node_names(difference_.nodes, nodes, 1));
  }

  Item item_of(Concern concern, uint32_t member) const {
    Item item{.heading = shown(heading_of(difference_, concern, member))};
    if (is_failure(concern)) {
      const auto& [failure, nodes] = difference_.failures[member];
      item.location = printable(failure.problem.location.describe());
      item.nodes = nodes;
      for (size_t i = 0; concern != Concern::Recovery && i < failure.problem.details.size(); ++i)
        add_words(item, failure.problem.details[i]);
    } else {
      const auto& [change, nodes, by_own_name] = difference_.changes[member];
      item.location = printable(change.location.describe());
      item.nodes = nodes;
      item.classes = strings_of(change.classes, printable);
      if (by_own_name) add_words(item, "(as on the first of them; each has its own name)");
      for (const AttributeChange& attribute : change.attributes)
        add_attribute(item, attribute, change.kind == Change::Kind::Added);
    }
    item.node_summary = printable(some_nodes(difference_.nodes, item.nodes));
    return item;
  }

  std::string shown(std::string_view text) const {
    return whole_ ? printable(text) : abridged(printable(text), kLongestLine);
  }

  void add_words(Item& item, std::string_view text) const { item.lines.push_back({shown(text)}); }

  void add_attribute(Item& item, const AttributeChange& attribute, bool is_new) const {
    const std::string name =
        attribute.path.empty() ? attribute.name : fmt::format("{} of {}", attribute.name, attribute.path);
    const auto words = [&](const std::optional<std::string>& text) {
      return shown(text.value_or(attribute.path.empty() ? "(not set)" : "(absent)"));
    };
    if (attribute.style != AttributeChange::Style::Diff) {
      item.lines.push_back({fmt::format("{}: {}{}", printable(name), is_new ? "" : words(attribute.before) + " -> ",
                                        words(attribute.after))});
      return;
    }
    add_words(item, name + ":");
    std::vector<std::string_view> lines = split(attribute.diff, "\n");
    lines.pop_back();
    const size_t count = whole_ ? lines.size() : std::min(lines.size(), kMostDiffLines);
    for (size_t i = is_new ? 1 : 0; i < count; ++i) item.lines.push_back({shown(lines[i]), true});
    if (count < lines.size())
      add_words(item, fmt::format("{}; --all shows them", counted(lines.size() - count, "more line")));
  }

  const FleetDifference& difference_;
  bool whole_;
};

}  // namespace

Outline outline_of(const FleetDifference& difference, bool whole) { return Outliner(difference, whole).outline(); }

}  // namespace bunraku::preview
