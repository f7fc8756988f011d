#include "preview/diff/upgrade_causes.h"

#include <algorithm>
#include <map>

#include "preview/catalog_diff/comparer.h"
#include "preview/diff/side.h"
#include "preview/profile_facts.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

using FactNames = std::vector<std::string>;
using CauseKind = UpgradeCause::Kind;

/// Halving finds a dozen facts among a hundred within this. Past it, a cause goes without the rest of its facts.
constexpr size_t kMostCompilesOfNode = 100;

/// What `strict = error` turns from a warning into an error.
constexpr std::string_view kStrictErrors[] = {"hash-key-repeated", "hiera-not-a-hash", "hiera-wrong-layer",
                                              "override-too-late", "string-as-number"};

FactNames without_facts(FactNames names, const FactNames& unwanted) {
  std::erase_if(names, [&](const std::string& name) { return contains(unwanted, name); });
  return names;
}

/// Adds what a change can be recognised by when only a part of it happens: each attribute, and each line of a diff.
void add_symptoms(const Change& change, StringSet& symptoms) {
  const std::string subject = fmt::format("{} {}\n{}\n{}\n", static_cast<int>(change.kind), change.resource,
                                          change.detail, change.kind == Change::Kind::Restart ? "" : change.other);
  if (change.kind != Change::Kind::Changed) {
    symptoms.insert(subject);
    return;
  }
  for (const AttributeChange& attribute : change.attributes) {
    const std::string place = subject + attribute.name + attribute.path;
    if (attribute.diff.empty()) symptoms.insert(place);
    for (const std::string_view line : changed_lines(attribute)) symptoms.insert(place + std::string(line));
  }
}

/// The change whose cause is the cluster's. That of a restart is the change that brings it, since a restart also
/// follows from a value that differs by chance between two compiles.
const Change& evidence_of(const FleetDifference& difference, const Cluster& cluster) {
  const FleetDifference::ChangeGroup& example = difference.changes[cluster.members[0]];
  if (cluster.concern != Concern::Restart) return example.change;
  const auto* cause = find_where(difference.changes, [&](const FleetDifference::ChangeGroup& group) {
    return group.change.kind <= Change::Kind::Changed && group.change.resource == example.change.other &&
           std::ranges::binary_search(group.nodes, example.nodes[0]);
  });
  return (cause != nullptr ? *cause : example).change;
}

/// Compiles a node on the new side, with any of its facts as they are on the old.
class FactTrials final : private WorkerPool::Task {
 public:
  FactTrials(const CodeTree& tree, Fleet& fleet, const Options& options)
      : fleet_(fleet), side_(tree, fleet, nullptr, false), pool_(*this, pool_options(options, 1)) {}

  /// A result for each list of facts that stay as they were.
  std::vector<SideResult> compile(const std::string& node, const std::vector<FactNames>& kept) {
    std::vector<SideResult> results(kept.size());
    for (size_t i = 0; i < kept.size(); ++i) pool_.submit(i, packed(kept[i], Side::job(node, false)));
    while (pool_.unfinished() > 0) {
      std::optional<WorkerPool::Outcome> outcome = pool_.next();
      stop_if_asked();
      if (!outcome) continue;
      const size_t i = outcome->id;
      results[i] = side_.unpack(std::move(*outcome));
      if (results[i].status == SideResult::Status::FailedWithStandIns) {
        pool_.submit(i, packed(kept[i], Side::job(node, true)));
        with_stand_ins_[i] = std::move(results[i]);
      } else if (results[i].status == SideResult::Status::LacksKey) {
        results[i] = std::move(with_stand_ins_[i]);
      }
    }
    return results;
  }

 private:
  std::string perform(size_t /*team*/, std::string_view job) override {
    auto [kept, side_job] = Unpacker(job).get<std::pair<FactNames, std::string>>();
    fleet_.keep_facts(std::move(kept));
    return side_.answer(side_job);
  }

  Fleet& fleet_;
  Side side_;
  WorkerPool pool_;
  std::map<size_t, SideResult> with_stand_ins_;
};

/// Finds which of the facts that an upgrade alters lead to each of one node's clusters.
class FactSearch {
 public:
  FactSearch(FactTrials& trials, const FleetDifference& difference, const std::string& node, FactNames altered)
      : trials_(trials), difference_(difference), node_(node), altered_(std::move(altered)) {}

  /// `suspects` are tried first, one by one, and gain the facts that are found.
  void blame(const std::vector<Cluster*>& clusters, FactNames& suspects) {
    std::vector<SideResult> ends = trials_.compile(node_, {altered_, {}});
    base_ = std::move(ends[0]);
    const std::vector<Cluster*> due_to_facts = shown_by(ends[1], clusters).value_or(std::vector<Cluster*>());
    if (due_to_facts.empty()) return;
    for (Cluster* cluster : due_to_facts) cluster->cause.kind = CauseKind::LegacyFacts;
    std::vector<Lead> leads{{without_facts(altered_, suspects), due_to_facts}};
    for (const std::string& name : suspects) {
      if (contains(altered_, name)) leads.push_back({{name}, due_to_facts});
    }
    for (size_t compiles = 0; !leads.empty() && compiles < kMostCompilesOfNode;) {
      compiles += leads.size();
      leads = follow(leads, suspects);
    }
  }

 private:
  /// Facts of which some may lead to these clusters.
  struct Lead {
    FactNames facts;
    std::vector<Cluster*> clusters;
  };

  /// Upgrades only the facts of each lead, and gives the halves of those that had an effect.
  std::vector<Lead> follow(const std::vector<Lead>& leads, FactNames& suspects) {
    const std::vector<SideResult> results = trials_.compile(
        node_, vector_of<FactNames>(leads, [&](const Lead& lead) { return without_facts(altered_, lead.facts); }));
    std::vector<Lead> halves;
    for (size_t i = 0; i < leads.size(); ++i) {
      const FactNames& facts = leads[i].facts;
      const std::optional<std::vector<Cluster*>> shown = shown_by(results[i], leads[i].clusters);
      if (shown && shown->empty()) continue;
      if (facts.size() > 1) {
        const auto middle = facts.begin() + static_cast<ptrdiff_t>(facts.size() / 2);
        halves.push_back({{facts.begin(), middle}, shown.value_or(leads[i].clusters)});
        halves.push_back({{middle, facts.end()}, halves.back().clusters});
      } else if (shown && !facts.empty()) {
        for (Cluster* cluster : *shown) cluster->cause.facts.push_back(facts[0]);
        if (!contains(suspects, facts[0])) suspects.push_back(facts[0]);
      }
    }
    return halves;
  }

  /// The clusters that `result` has and the compile with the old facts has not. Nothing if another failure hides them.
  std::optional<std::vector<Cluster*>> shown_by(const SideResult& result, std::vector<Cluster*> clusters) {
    if (is_failure(clusters[0]->concern)) {
      const std::string wanted = difference_.failures[clusters[0]->members[0]].failure.problem.ending();
      const auto ending = [](const SideResult& side) { return side.problem ? side.problem->ending() : ""; };
      if (ending(result) == ending(base_) || !result.problem) return std::vector<Cluster*>();
      return ending(result) == wanted ? std::optional(clusters) : std::nullopt;
    }
    if (base_.problem || result.problem) return std::nullopt;
    StringSet found;
    for (const Change& change : comparer_.compare({*base_.snapshot, *result.snapshot})) add_symptoms(change, found);
    std::erase_if(clusters, [&](const Cluster* cluster) {
      StringSet wanted;
      add_symptoms(evidence_of(difference_, *cluster), wanted);
      return std::ranges::none_of(wanted, [&](const std::string& symptom) { return found.contains(symptom); });
    });
    return clusters;
  }

  FactTrials& trials_;
  const FleetDifference& difference_;
  const std::string& node_;
  FactNames altered_;
  SideResult base_;
  IgnoreRules no_rules_;
  Comparer comparer_{no_rules_, false};
};

/// The legacy fact whose absence is the error itself, or empty.
std::string fact_named_by(const Problem& problem) {
  const auto match = Regex::get("'([^']+)' is a legacy fact").search(problem.message);
  return match ? std::string(match->group(1).value_or("")) : "";
}

CauseKind cause_of_error(const Problem& problem) {
  if (problem.name == "unknown-variable" || problem.name == "hiera-unknown-variable" ||
      Regex::get("the variable '[^']+' is not defined").matches(problem.message))
    return CauseKind::StrictVariables;
  if (contains(kStrictErrors, problem.name)) return CauseKind::StrictMode;
  return contains(problem.message, "from OpenVox 9 on") ? CauseKind::Language : CauseKind::Other;
}

/// Names the causes that no fact explains.
class PlainCauses {
 public:
  PlainCauses(const FleetDifference& difference, const Settings& settings, const Options& options)
      : difference_(difference),
        old_version_(with_profile(settings, options.from_compat).puppet_version()),
        new_version_(settings.puppet_version()),
        // From 8 on, the name of a node's pattern spells out each `(?`.
        renames_patterns_(std::ranges::any_of(difference.changes, [](const FleetDifference::ChangeGroup& group) {
          return is_pattern(group.change) && contains(group.change.resource, "lpqu");
        })) {}

  CauseKind of(const Cluster& cluster) const {
    if (is_failure(cluster.concern)) return cause_of_error(difference_.failures[cluster.members[0]].failure.problem);
    const Change& change = evidence_of(difference_, cluster);
    if (renames_patterns_ && is_pattern(change)) return CauseKind::Language;
    const auto shows_version = [&](const AttributeChange& attribute) {
      return contains(attribute.before.value_or(attribute.diff), old_version_) &&
             contains(attribute.after.value_or(attribute.diff), new_version_);
    };
    return std::ranges::any_of(change.attributes, shows_version) ? CauseKind::Version : CauseKind::Other;
  }

 private:
  static bool is_pattern(const Change& change) { return change.resource.starts_with("Node[__node_regexp__"); }

  const FleetDifference& difference_;
  std::string old_version_;
  std::string new_version_;
  bool renames_patterns_;
};

/// The clusters that the upgrade brings, by the first node of their examples.
std::map<uint32_t, std::vector<Cluster*>> clusters_by_node(FleetDifference& difference) {
  std::map<uint32_t, std::vector<Cluster*>> by_node;
  for (Cluster& cluster : difference.clusters) {
    if (cluster.concern == Concern::NewFailure) {
      by_node[difference.failures[cluster.members[0]].nodes[0]].push_back(&cluster);
    } else if (!is_failure(cluster.concern) && cluster.concern != Concern::Unstable) {
      by_node[difference.changes[cluster.members[0]].nodes[0]].push_back(&cluster);
    }
  }
  return by_node;
}

}  // namespace

void find_upgrade_causes(FleetDifference& difference, const CodeTree& tree, Fleet& fleet, const Options& options) {
  const Settings old_settings = with_profile(tree.settings(), options.from_compat);
  const PlainCauses plain_causes(difference, tree.settings(), options);
  FactTrials trials(tree, fleet, options);
  FactNames suspects;
  for (const auto& [position, clusters] : clusters_by_node(difference)) {
    const std::string& node = difference.nodes[position];
    log::show_progress("Finding the causes on " + printable(node));
    const FactNames altered = altered_facts(fleet.require_facts(node).facts.as_hash(), old_settings, tree.settings());
    Cluster& first = *clusters[0];
    const std::string named =
        is_failure(first.concern) ? fact_named_by(difference.failures[first.members[0]].failure.problem) : "";
    if (contains(altered, named)) {
      first.cause = {CauseKind::LegacyFacts, {named}};
    } else if (!altered.empty()) {
      FactSearch(trials, difference, node, altered).blame(clusters, suspects);
    }
    for (Cluster* cluster : clusters) {
      auto& [kind, facts] = cluster->cause;
      std::ranges::sort(facts);
      if (kind == CauseKind::None) kind = plain_causes.of(*cluster);
      if (!facts.empty() && std::ranges::all_of(facts, is_version_fact)) kind = CauseKind::Version;
    }
  }
  log::show_progress("");
}

}  // namespace bunraku::preview
