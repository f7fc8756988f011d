#include "preview/diff/outline.h"

#include <algorithm>
#include <set>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kMostDiffLines = 100;
constexpr size_t kMostVariants = 3;

/// In the order of Failure::State.
constexpr std::string_view kFailureTitles[] = {"Nodes that stop compiling", "Nodes that fail on both sides",
                                               "Nodes with no catalog to compare with", "Nodes that now compile"};

struct KindWords {
  char mark;
  std::string_view section;
};

/// In the order of Change::Kind.
constexpr KindWords kKindWords[] = {{'+', "Resources"},
                                    {'-', "Resources"},
                                    {'~', "Resources"},
                                    {'!', "New dependency cycles"},
                                    {'-', "Ordering"},
                                    {'+', "Ordering"},
                                    {'~', "Services that would restart"},
                                    {'?', "Unstable: these differ between two compiles of the same code"}};

class Outliner {
 public:
  Outliner(const FleetDifference& difference, bool whole) : difference_(difference), whole_(whole) {}

  Outline outline() {
    outline_.title = printable(fmt::format("From {} to {}", difference_.old_label, difference_.new_label));
    for (const FleetDifference::FailureGroup& group : difference_.failures) add_failure(group);
    const auto& changes = difference_.changes;
    for (auto first = changes.begin(); first != changes.end();) {
      const auto end = std::find_if(first, changes.end(), [&](const auto& group) {
        return group.change.kind > Kind::Changed || group.change.resource != first->change.resource;
      });
      add_variants({first, first == end ? end + 1 : end});
      first = first == end ? end + 1 : end;
    }
    outline_.summary = summary();
    if (difference_.compiled_nodes < difference_.nodes.size()) {
      outline_.summary += fmt::format(" Compiled {} of {}; the change cannot reach the rest.",
                                      difference_.compiled_nodes, counted(difference_.nodes.size(), "node"));
    }
    return std::move(outline_);
  }

 private:
  using Kind = Change::Kind;
  using Group = FleetDifference::ChangeGroup;

  Outline::Entry& add_entry(std::string_view section, char mark, std::string_view heading, const NodeSet& nodes) {
    if (outline_.sections.empty() || outline_.sections.back().title != section)
      outline_.sections.push_back({std::string(section)});
    return outline_.sections.back().entries.emplace_back(
        Outline::Entry{mark, printable(heading), "", nodes, printable(some_nodes(difference_.nodes, nodes))});
  }

  static void add_words(Outline::Entry& entry, std::string_view text) { entry.lines.push_back({printable(text)}); }

  void add_failure(const FleetDifference::FailureGroup& group) {
    const Problem& problem = group.failure.problem;
    const bool ends = group.failure.state == Failure::State::Ends;
    Outline::Entry& entry = add_entry(kFailureTitles[static_cast<size_t>(group.failure.state)], ends ? '+' : '!',
                                      (ends ? "no longer: " : "") + problem.message, group.nodes);
    entry.location = printable(problem.location.describe());
    for (size_t i = 0; !ends && i < problem.details.size(); ++i) add_words(entry, problem.details[i]);
  }

  static std::string_view section_of(const Change& change) {
    const bool is_container = change.is_container && change.kind <= Kind::Changed;
    return is_container ? "Classes and defined resources" : kKindWords[static_cast<size_t>(change.kind)].section;
  }

  static std::string attribute_names(const Change& change) {
    const auto names =
        strings_of(change.attributes, [](const auto& attribute) { return attribute.name + attribute.path; });
    return change.kind == Kind::Changed ? join(names, ", ") : "attributes";
  }

  /// The groups of one resource. A value that is each node's own makes one for each, and they must not bury the rest.
  void add_variants(std::span<const Group> groups) {
    StringMap<size_t> counts;
    std::vector<const Group*> hidden;
    for (const Group& group : groups) ++counts[attribute_names(group.change)];
    StringMap<size_t> shown;
    for (const Group& group : groups) {
      const std::string names = attribute_names(group.change);
      if (whole_ || counts[names] <= 2 * kMostVariants || ++shown[names] <= kMostVariants) {
        add_change(group);
      } else {
        hidden.push_back(&group);
      }
    }
    if (hidden.empty()) return;
    std::set<uint32_t> nodes;
    for (const Group* group : hidden) nodes.insert(group->nodes.begin(), group->nodes.end());
    const Change& first = hidden.front()->change;
    add_words(add_entry(section_of(first), kKindWords[static_cast<size_t>(first.kind)].mark, first.resource,
                        {nodes.begin(), nodes.end()}),
              fmt::format("{} more like those, with other values; --all shows them", hidden.size()));
  }

  static std::string heading_of(const Change& change) {
    if (change.kind == Kind::Cycle) return change.detail;
    if (change.kind == Kind::OrderingAdded || change.kind == Kind::OrderingRemoved)
      return fmt::format("{} {} {}", change.resource, change.detail, change.other);
    return change.detail.empty() ? change.resource : fmt::format("{} {}", change.resource, change.detail);
  }

  void add_change(const Group& group) {
    const Change& change = group.change;
    Outline::Entry& entry = add_entry(section_of(change), kKindWords[static_cast<size_t>(change.kind)].mark,
                                      heading_of(change), group.nodes);
    entry.location = printable(change.location.describe());
    if (group.by_own_name) add_words(entry, "(as on the first of them; each has its own name)");
    if (change.kind == Kind::Restart) add_words(entry, "because of " + change.other);
    for (const AttributeChange& attribute : change.attributes)
      add_attribute(entry, attribute, change.kind == Kind::Added);
  }

  void add_attribute(Outline::Entry& entry, const AttributeChange& attribute, bool is_new) const {
    const std::string name =
        attribute.path.empty() ? attribute.name : fmt::format("{} of {}", attribute.name, attribute.path);
    const auto words = [&](const std::optional<std::string>& text) {
      return text.value_or(attribute.path.empty() ? "(not set)" : "(absent)");
    };
    if (attribute.style != AttributeChange::Style::Diff) {
      add_words(entry,
                fmt::format("{}: {}{}", name, is_new ? "" : words(attribute.before) + " -> ", words(attribute.after)));
      return;
    }
    add_words(entry, name + ":");
    std::vector<std::string_view> lines = split(attribute.diff, "\n");
    lines.pop_back();
    const size_t shown = whole_ ? lines.size() : std::min(lines.size(), kMostDiffLines);
    for (size_t i = is_new ? 1 : 0; i < shown; ++i) entry.lines.push_back({printable(lines[i]), true});
    if (shown < lines.size())
      add_words(entry, fmt::format("{}; --all shows them", counted(lines.size() - shown, "more line")));
  }

  std::string summary() const {
    const std::string all = counted(difference_.nodes.size(), "node");
    const size_t changed = difference_.changed_nodes.size();
    const size_t failed = difference_.failed_nodes.size();
    if (changed + failed == 0) return fmt::format("No differences on {}.", all);
    const std::string failures = failed == 0 ? "" : fmt::format(", {} failed", failed);
    return fmt::format("{}: {} changed, {} unchanged{}.", all, changed, difference_.nodes.size() - changed - failed,
                       failures);
  }

  const FleetDifference& difference_;
  bool whole_;
  Outline outline_;
};

}  // namespace

Outline outline_of(const FleetDifference& difference, bool whole) { return Outliner(difference, whole).outline(); }

}  // namespace bunraku::preview
