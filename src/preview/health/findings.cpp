#include "preview/health/findings.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "preview/diff/variants.h"
#include "preview/health/attempts.h"
#include "preview/health/sightings.h"
#include "store/store.h"
#include "support/digest.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::health {
namespace {

using FormNumbers = std::vector<size_t>;

/// A finding in the making.
struct Group {
  FormNumbers forms;  ///< The commonest first.
  Finding finding;
  RunMark first;  ///< Its earliest run among those looked at.
};

/// What a run says of a group.
enum class Evidence : uint8_t { Free, Has, Untried };

/// The latest run of each node.
struct LatestRuns {
  std::vector<FormNumbers> forms;  ///< By the node's position.
  /// Only of the nodes on which a resource has failed, and does not in that run.
  StringMap<RunId> ids;
  Untried untried;
};

/// One node's unbroken runs with a group's forms, as far back as they go. A run that did not try breaks nothing.
struct Spell {
  RunMark first;
  std::optional<RunId> before;
};

/// A time after every report, but for those from a clock that was far ahead.
EpochMillis just_after_now() { return epoch_millis() + kHour; }

class Finder {
 public:
  Finder(Store& store, RunHistory& history, FormReader& reader, Sought sought)
      : store_(store), history_(history), reader_(reader), sought_(sought) {}

  Findings find(const std::vector<Sighting>& sightings, const Period& period, size_t most) {
    index(sightings);
    std::vector<Group> groups = form_groups();
    Findings found{.nodes = names_.size()};
    found.current_nodes = tally(groups, latest_runs(with_latest_runs(sightings, period)));
    std::unordered_set<RunId> runs;
    for (const Sighting& sighting : sightings) runs.insert(sighting.run->id);
    found.runs = std::ssize(runs);
    std::ranges::sort(groups, {}, [](const Group& group) {
      const Finding& one = group.finding;
      return std::tuple(~one.current_nodes(), ~one.nodes.size(), -one.last, group.forms[0]);
    });
    found.omitted = groups.size() - std::min(groups.size(), most);
    groups.resize(groups.size() - found.omitted);
    for (Group& group : groups) describe(group);
    for (Group& group : groups) {
      group.finding.onset = onset_of(group);
      found.groups.push_back(std::move(group.finding));
    }
    return found;
  }

 private:
  const Form& form(size_t number) const { return reader_.forms()[number]; }

  void index(const std::vector<Sighting>& sightings) {
    for (const Sighting& sighting : sightings) positions_.try_emplace(sighting.run->node);
    names_ = strings_of(positions_, [](const auto& entry) { return entry.first; });
    std::ranges::sort(names_);
    for (uint32_t i = 0; i < names_.size(); ++i) positions_[names_[i]] = i;
    runs_of_form_.resize(reader_.forms().size());
    nodes_of_form_.resize(reader_.forms().size());
    for (const Sighting& sighting : sightings) {
      runs_of_form_[sighting.form].push_back(sighting.run);
      nodes_of_form_[sighting.form].push_back(positions_[sighting.run->node]);
    }
    for (preview::NodeSet& nodes : nodes_of_form_) sort_unique(nodes);
  }

  std::vector<Group> form_groups() const {
    std::map<std::string, FormNumbers> by_declaration;
    for (size_t number = 0; number < runs_of_form_.size(); ++number) {
      if (!runs_of_form_[number].empty()) by_declaration[form(number).declaration()].push_back(number);
    }
    std::vector<Group> groups;
    for (const auto& [declaration, members] : by_declaration) {
      for (FormNumbers& forms : alike_among(members)) {
        std::ranges::sort(forms, {}, [&](size_t one) {
          return std::tuple(~nodes_of_form_[one].size(), ~runs_of_form_[one].size(), one);
        });
        groups.push_back({std::move(forms)});
      }
    }
    return groups;
  }

  /// `sort_variants` knows what differs between nodes. A message that never comes twice differs between runs.
  std::vector<FormNumbers> alike_among(const FormNumbers& members) const {
    constexpr size_t kFewestPassing = 3;
    const auto variants = vector_of<preview::Variant>(members, [&](size_t one) {
      return preview::Variant{form(one).title, "+" + replace_all(form(one).text, "\n", "\n+"), &nodes_of_form_[one]};
    });
    std::vector<FormNumbers> sets;
    std::map<std::string_view, FormNumbers> passing;
    for (const preview::VariantSet& set : preview::sort_variants(variants)) {
      const size_t first = members[set.members[0]];
      if (set.members.size() == 1 && runs_of_form_[first].size() == 1) {
        passing[form(first).title].push_back(first);
      } else {
        sets.push_back(vector_of<size_t>(set.members, [&](size_t at) { return members[at]; }));
      }
    }
    for (const auto& [title, forms] : passing) {
      if (forms.size() >= kFewestPassing) {
        sets.push_back(forms);
      } else {
        for (const size_t one : forms) sets.push_back({one});
      }
    }
    return sets;
  }

  /// The forms in each node's latest run, by the node's position.
  std::vector<FormNumbers> with_latest_runs(const std::vector<Sighting>& sightings, const Period& period) {
    const std::vector<RunId> ids = history_.latest_runs();
    const std::unordered_set<RunId> latest(ids.begin(), ids.end());
    std::vector<RunMark> later;
    if (period.until < just_after_now()) later = history_.runs_before(names_, just_after_now(), 1);
    std::erase_if(later, [&](const RunMark& run) { return run.time < period.until; });
    std::vector<FormNumbers> forms(names_.size());
    const auto add = [&](const std::vector<Sighting>& all) {
      for (const auto& [run, number] : all) {
        if (latest.contains(run->id)) forms[positions_[run->node]].push_back(number);
      }
    };
    add(sightings);
    if (sought_ == Sought::Failures) add(reader_.read(later, Sought::Errors));
    add(reader_.read(later, sought_ == Sought::Failures ? Sought::FailedResources : sought_));
    return forms;
  }

  LatestRuns latest_runs(std::vector<FormNumbers> forms) {
    std::vector<std::string> quiet;
    for (size_t number = 0; number < nodes_of_form_.size(); ++number) {
      if (form(number).cause.kind != Finding::Kind::Resource) continue;
      for (const uint32_t position : nodes_of_form_[number]) {
        if (!contains(forms[position], number)) quiet.push_back(names_[position]);
      }
    }
    sort_unique(quiet);
    const std::vector<RunMark> runs = history_.runs_before(quiet, just_after_now(), 1);
    const auto is_of_resource = [&](size_t one) { return form(one).cause.kind == Finding::Kind::Resource; };
    StringMap<RunId> ids;
    std::unordered_set<RunId> with_failures;
    for (const RunMark& run : runs) {
      ids.emplace(run.node, run.id);
      if (std::ranges::any_of(forms[positions_.at(run.node)], is_of_resource)) with_failures.insert(run.id);
    }
    return {std::move(forms), std::move(ids), Untried(history_, runs, with_failures)};
  }

  bool did_not_try(const Untried& untried, RunId run, const Group& group) const {
    return std::ranges::any_of(group.forms, [&](size_t one) { return untried.has(run, form(one)); });
  }

  void mark_current(Group& group, const LatestRuns& latest) {
    const std::unordered_set<size_t> own(group.forms.begin(), group.forms.end());
    std::vector<std::string> undecided;
    for (AffectedNode& node : group.finding.nodes) {
      node.current =
          std::ranges::any_of(latest.forms[positions_.at(node.name)], [&](size_t one) { return own.contains(one); });
      const RunId* run = find_value(latest.ids, node.name);
      if (!node.current && run != nullptr && did_not_try(latest.untried, *run, group)) undecided.push_back(node.name);
    }
    for (const RunMark& run : last_tries_with(group, std::move(undecided), just_after_now()))
      std::ranges::lower_bound(group.finding.nodes, run.node, {}, &AffectedNode::name)->current = true;
  }

  /// Gives the number of nodes on which any group is current.
  size_t tally(std::vector<Group>& groups, const LatestRuns& latest) {
    std::unordered_set<uint32_t> current;
    for (Group& group : groups) {
      std::vector<const RunMark*> runs;
      for (const size_t one : group.forms)
        runs.insert(runs.end(), runs_of_form_[one].begin(), runs_of_form_[one].end());
      sort_unique(runs);
      group.first = **std::ranges::min_element(runs, {}, &RunMark::time);
      for (auto& [position, node] : count_by_node(runs, group.finding)) group.finding.nodes.push_back(std::move(node));
      mark_current(group, latest);
      for (const AffectedNode& node : group.finding.nodes) {
        if (node.current) current.insert(positions_.at(node.name));
      }
    }
    return current.size();
  }

  std::map<uint32_t, AffectedNode> count_by_node(const std::vector<const RunMark*>& runs, Finding& finding) const {
    std::map<uint32_t, AffectedNode> nodes;
    for (const RunMark* run : runs) {
      AffectedNode& node = nodes[positions_.at(run->node)];
      if (node.runs++ == 0) node = {run->node, 1, run->time};
      node.first = std::min(node.first, run->time);
      node.last = std::max(node.last, run->time);
      finding.last = std::max(finding.last, run->time);
      if (run->fell_back) ++finding.cached_runs;
    }
    finding.runs = std::ssize(runs);
    return nodes;
  }

  void describe(Group& group) const {
    constexpr size_t kIdDigits = 12;
    constexpr size_t kMostOtherForms = 3;
    const Form& commonest = form(group.forms[0]);
    const Cause& cause = commonest.cause;
    Finding& finding = group.finding;
    finding.kind = cause.kind;
    finding.id = hex_digest(Digest::Algorithm::Sha256, join({std::string(name_of(cause.kind)), cause.location.file,
                                                             commonest.title, cause.property, commonest.text},
                                                            "\n"))
                     .substr(0, kIdDigits);
    finding.resource = cause.resource;
    finding.property = cause.property;
    finding.containing_class = cause.containing_class;
    finding.message = cause.message + cause.notes;
    finding.location = cause.location;
    finding.example = run_with_id(commonest.latest.id).value_or(Run{.node = commonest.latest.node});
    finding.forms = group.forms.size();
    for (size_t i = 1; i < group.forms.size() && i <= kMostOtherForms; ++i) {
      const Cause& other = form(group.forms[i]).cause;
      finding.other_forms.push_back(other.resource + (other.resource.empty() ? "" : ": ") + other.message);
    }
  }

  std::optional<Run> run_with_id(RunId id) const {
    std::vector<Run> runs = history_.describe(std::span(&id, 1));
    return runs.empty() ? std::nullopt : std::optional(std::move(runs[0]));
  }

  /// For each of `runs`. A group whose message varies may have had yet other messages.
  std::vector<Evidence> evidence_in(const Group& group, const std::vector<RunMark>& runs) {
    const bool of_resource = form(group.forms[0]).cause.kind == Finding::Kind::Resource;
    const Sought sought = sought_ != Sought::Failures ? sought_
                          : of_resource               ? Sought::FailedResources
                                                      : Sought::Errors;
    const std::unordered_set<size_t> own(group.forms.begin(), group.forms.end());
    std::unordered_set<RunId> with;
    std::unordered_set<RunId> with_any;
    for (const auto& [run, number] : reader_.read(runs, sought)) {
      const Form& commonest = form(group.forms[0]);
      with_any.insert(run->id);
      if (own.contains(number) || (own.size() > 1 && form(number).title == commonest.title &&
                                   form(number).declaration() == commonest.declaration())) {
        with.insert(run->id);
      }
    }
    std::vector<RunMark> others;
    if (of_resource)
      std::ranges::copy_if(runs, std::back_inserter(others),
                           [&](const RunMark& run) { return !with.contains(run.id); });
    const Untried untried(history_, others, with_any);
    return vector_of<Evidence>(runs, [&](const RunMark& run) {
      if (with.contains(run.id)) return Evidence::Has;
      return did_not_try(untried, run.id, group) ? Evidence::Untried : Evidence::Free;
    });
  }

  /// Each node's last run before `time` that tried, if that run has the group's cause.
  std::vector<RunMark> last_tries_with(const Group& group, std::vector<std::string> nodes, EpochMillis time) {
    std::vector<RunMark> found;
    for (int64_t count = 1; !nodes.empty(); count *= 4) {
      const std::vector<RunMark> runs = history_.runs_before(std::exchange(nodes, {}), time, count);
      const std::vector<Evidence> evidence = evidence_in(group, runs);
      for (size_t start = 0, end = 0; start < runs.size(); start = end) {
        while (end < runs.size() && runs[end].node == runs[start].node) ++end;
        size_t tried = start;
        while (tried < end && evidence[tried] == Evidence::Untried) ++tried;
        if (tried < end && evidence[tried] == Evidence::Has) found.push_back(runs[tried]);
        if (tried == end && std::cmp_equal(end - start, count)) nodes.push_back(runs[start].node);
      }
    }
    return found;
  }

  Spell spell_up_to(const Group& group, const RunMark& run) {
    constexpr int64_t kMostAtOnce = 256;
    Spell spell{run};
    EpochMillis time = run.time;
    for (int64_t count = 1;; count = std::min(count * 4, kMostAtOnce)) {
      const std::vector<RunMark> earlier = history_.runs_before(std::span(&run.node, 1), time, count);
      const std::vector<Evidence> evidence = evidence_in(group, earlier);
      for (size_t i = 0; i < earlier.size(); ++i) {
        if (evidence[i] == Evidence::Has) {
          spell = {earlier[i]};
        } else if (!spell.before) {
          spell.before = earlier[i].id;
        }
        if (evidence[i] == Evidence::Free) return spell;
      }
      if (std::ssize(earlier) < count) return spell;
      time = earlier.back().time;
    }
  }

  /// Follows one node back. Another can have had it for longer only if it had it just before that, which takes one run
  /// of each to tell. So the cost is not that of every run of every node.
  std::optional<Onset> onset_of(const Group& group) {
    std::vector<std::string> nodes = strings_of(group.finding.nodes, &AffectedNode::name);
    Spell spell = spell_up_to(group, group.first);
    while (true) {
      const std::vector<RunMark> previous = last_tries_with(group, nodes, spell.first.time);
      if (previous.empty()) break;
      nodes = strings_of(previous, &RunMark::node);
      spell = spell_up_to(group, *std::ranges::min_element(previous, {}, &RunMark::time));
    }
    const std::optional<Run> first = run_with_id(spell.first.id);
    if (!first) return std::nullopt;
    const std::optional<Run> before = spell.before ? run_with_id(*spell.before) : std::nullopt;
    return Onset{*first, code_of(store_, *first), before ? code_of(store_, *before) : CodeLabel(), !before};
  }

  Store& store_;
  RunHistory& history_;
  FormReader& reader_;
  Sought sought_;
  std::vector<std::string> names_;  ///< Of the nodes with a sighting, sorted.
  StringMap<uint32_t> positions_;
  std::vector<std::vector<const RunMark*>> runs_of_form_;
  std::vector<preview::NodeSet> nodes_of_form_;
};

/// The last kRecurringRuns of each node that has so many, and whose last in the period changed something.
std::vector<RunMark> last_runs_of_changing_nodes(Store& store, RunHistory& history, const Scope& scope) {
  const EpochMillis end = std::min(scope.period.until, just_after_now());
  std::vector<std::string> names;
  for (NodeStatus& node : store.nodes(scope.nodes.has_value())) {
    if (scope.nodes && !std::ranges::binary_search(*scope.nodes, node.name)) continue;
    if (node.status != "unchanged" || end < epoch_millis()) names.push_back(std::move(node.name));
  }
  const std::vector<RunMark> runs = history.runs_before(names, end, kRecurringRuns);
  std::vector<RunMark> kept;
  for (auto start = runs.begin(); start != runs.end();) {
    const auto next = std::find_if(start, runs.end(), [&](const RunMark& run) { return run.node != start->node; });
    if (next - start == kRecurringRuns && scope.period.has(start->time)) kept.insert(kept.end(), start, next);
    start = next;
  }
  return kept;
}

Findings find_in_runs(Store& store, const Scope& scope, const std::vector<std::string>& states, Sought sought,
                      size_t most) {
  const std::unique_ptr<RunHistory> history = store.history();
  std::vector<RunMark> runs = history->marks(scope, states);
  if (sought == Sought::Corrections) std::erase_if(runs, [](const RunMark& run) { return !run.corrective; });
  FormReader reader(*history);
  return Finder(store, *history, reader, sought).find(reader.read(runs, sought), scope.period, most);
}

}  // namespace

Findings find_failures(Store& store, const Scope& scope, size_t most) {
  return find_in_runs(store, scope, {"failed", "cached"}, Sought::Failures, most);
}

Findings find_corrective_changes(Store& store, const Scope& scope, size_t most) {
  store.history()->require_corrections();
  return find_in_runs(store, scope, {"failed", "cached", "corrected"}, Sought::Corrections, most);
}

Findings find_recurring_changes(Store& store, const Scope& scope, size_t most) {
  const std::unique_ptr<RunHistory> history = store.history();
  const std::vector<RunMark> runs = last_runs_of_changing_nodes(store, *history, scope);
  FormReader reader(*history);
  std::vector<Sighting> sightings = reader.read(runs, Sought::Changes);
  // A node's runs are side by side.
  const auto key = [&](const Sighting& one) { return std::pair((one.run - runs.data()) / kRecurringRuns, one.form); };
  std::map<std::pair<int64_t, size_t>, int64_t> counts;
  for (const Sighting& one : sightings) ++counts[key(one)];
  std::erase_if(sightings, [&](const Sighting& one) { return counts[key(one)] < kRecurringRuns; });
  return Finder(store, *history, reader, Sought::Changes).find(sightings, scope.period, most);
}

}  // namespace bunraku::health
