#include "preview/diff/summary.h"

#include <algorithm>
#include <map>
#include <span>

#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

constexpr size_t kMostAlertsOfKind = 5;
constexpr size_t kLongestSubject = 200;

struct AlertWords {
  Concern concern;
  std::string_view words;
  std::string_view noun;  ///< For those that do not fit.
};

constexpr AlertWords kAlertWords[] = {{Concern::NewFailure, "Stops compiling", "more error"},
                                      {Concern::NoCatalog, "No catalog to compare with", "more error"},
                                      {Concern::Restart, "Restarts", "more service"},
                                      {Concern::Absence, "Made absent", "more resource"},
                                      {Concern::Removal, "Removed", "more resource"},
                                      {Concern::Cycle, "New cycle", "more cycle"}};

/// In the order of Change::Kind.
constexpr std::string_view kChangeMarks = "+-~!-+~?";

/// In the order of UpgradeCause::Kind.
constexpr std::string_view kCauseTitles[] = {"Legacy facts are gone", "Unknown variables are errors", "Strict mode",
                                             "The language differs",  "Puppet's version is read",     "Other causes"};

size_t count_nodes(std::span<const Cluster> clusters) { return nodes_in(clusters).size(); }

std::string subject_in_summary(const FleetDifference& difference, const Cluster& cluster) {
  const std::string heading = cluster.concern == Concern::Restart
                                  ? difference.changes[cluster.members[0]].change.resource
                                  : heading_of(difference, cluster.concern, cluster.members[0]);
  std::string subject = abridged(printable(heading), kLongestSubject);
  if (cluster.concern != Concern::NewFailure) return subject;
  const std::string place = difference.failures[cluster.members[0]].failure.problem.location.describe();
  return place.empty() ? subject : fmt::format("{} ({})", subject, abridged(printable(place), kLongestSubject));
}

void add_alerts(Outline& outline, const FleetDifference& difference, const AlertWords& words) {
  const std::span<const Cluster> all = difference.clusters_of(words.concern);
  const size_t shown = all.size() <= kMostAlertsOfKind + 1 ? all.size() : kMostAlertsOfKind;
  for (const Cluster& cluster : all.first(shown + (shown < all.size() ? 1 : 0))) {
    Outline::Headline& line = outline.alerts.emplace_back();
    line.mark = mark_of(difference, cluster);
    line.rank = &cluster - difference.clusters.data();
    if (&cluster == all.data() + shown) {
      line.words = fmt::format("{} on {}: {}", words.words, counted(count_nodes(all.subspan(shown)), "node"),
                               counted(all.size() - shown, words.noun));
      continue;
    }
    line.words = fmt::format("{} on {}", words.words, counted(cluster.nodes.size(), "node"));
    if (cluster.members.size() > 1) line.words += fmt::format(", in {} variants", cluster.members.size());
    line.subject = subject_in_summary(difference, cluster);
  }
}

std::string node_counts(const FleetDifference& difference) {
  const size_t total = difference.nodes.size();
  const size_t changed = difference.changed_nodes.size();
  const size_t failed = difference.failed_nodes.size();
  const size_t old_failures = count_nodes(difference.clusters_of(Concern::OldFailure));
  const std::string compiled =
      fmt::format("Compiled {} of {}{}.", difference.compiled_nodes, counted(total, "node"),
                  difference.compiled_nodes < total ? "; the change cannot reach the rest" : "");
  if (changed == 0 && failed == old_failures && failed < total)
    return fmt::format("No differences on {}. {}", counted(total - failed, "node"), compiled);
  return fmt::format("{}: {} changed, {} unchanged{}. {}", counted(total, "node"), changed, total - changed - failed,
                     failed == 0 ? "" : fmt::format(", {} failed", failed), compiled);
}

/// Empty if they are few enough to see at a glance.
std::string change_counts(const FleetDifference& difference) {
  constexpr size_t kFewClusters = 5;
  std::map<char, size_t> resources;
  for (const Concern concern : {Concern::Absence, Concern::Removal, Concern::Resource}) {
    for (const Cluster& cluster : difference.clusters_of(concern)) ++resources[mark_of(difference, cluster)];
  }
  if (resources.empty() || difference.clusters.size() <= kFewClusters) return "";
  return fmt::format("Distinct changes to resources: {} added, {} removed, {} changed.", resources['+'], resources['-'],
                     resources['~']);
}

void add_cause_counts(Outline& outline, const FleetDifference& difference) {
  std::map<UpgradeCause::Kind, std::vector<Cluster>> by_cause;
  for (const Cluster& cluster : difference.clusters) {
    if (cluster.cause.kind != UpgradeCause::Kind::None) by_cause[cluster.cause.kind].push_back(cluster);
  }
  for (const auto& [kind, clusters] : by_cause) {
    const size_t errors = std::ranges::count(clusters, Concern::NewFailure, &Cluster::concern);
    std::vector<std::string> parts;
    if (errors > 0) parts.push_back(counted(errors, "error"));
    if (errors < clusters.size()) parts.push_back(counted(clusters.size() - errors, "change"));
    std::vector<std::string> facts;
    for (const Cluster& cluster : clusters) std::ranges::copy(cluster.cause.facts, std::back_inserter(facts));
    sort_unique(facts);
    outline.counts.push_back({.words = fmt::format("{}, {} on {}", title_of(kind), join(parts, " and "),
                                                   counted(count_nodes(clusters), "node")),
                              .subject = abridged(printable(join(facts, ", ")), kLongestSubject)});
  }
}

void add_old_failures(Outline& outline, const FleetDifference& difference) {
  const std::span<const Cluster> clusters = difference.clusters_of(Concern::OldFailure);
  if (clusters.empty()) return;
  const NodeSet nodes = nodes_in(clusters);
  outline.counts.push_back({.words = fmt::format("{} fail{} on both sides, with {}", counted(nodes.size(), "node"),
                                                 nodes.size() == 1 ? "s" : "", counted(clusters.size(), "error")),
                            .subject = abridged(printable(some_node_names(difference.nodes, nodes)), kLongestSubject),
                            .rank = clusters.data() - difference.clusters.data()});
}

}  // namespace

void add_summary(Outline& outline, const FleetDifference& difference) {
  for (const AlertWords& words : kAlertWords) add_alerts(outline, difference, words);
  outline.counts.push_back({.words = node_counts(difference)});
  if (std::string counts = change_counts(difference); !counts.empty()) outline.counts.push_back({.words = counts});
  add_cause_counts(outline, difference);
  add_old_failures(outline, difference);
}

std::string heading_of(const FleetDifference& difference, Concern concern, uint32_t member) {
  if (is_failure(concern))
    return (concern == Concern::Recovery ? "no longer: " : "") + difference.failures[member].failure.problem.message;
  const Change& change = difference.changes[member].change;
  if (concern == Concern::Cycle) return change.detail;
  if (concern == Concern::Ordering) return fmt::format("{} {} {}", change.resource, change.detail, change.other);
  if (concern == Concern::Restart) return fmt::format("{} because of {}", change.resource, change.other);
  return change.detail.empty() ? change.resource : fmt::format("{} {}", change.resource, change.detail);
}

char mark_of(const FleetDifference& difference, const Cluster& cluster) {
  if (is_failure(cluster.concern)) return cluster.concern == Concern::Recovery ? '+' : '!';
  if (cluster.concern == Concern::Absence) return '-';
  return kChangeMarks[static_cast<size_t>(difference.changes[cluster.members[0]].change.kind)];
}

std::string_view title_of(UpgradeCause::Kind cause) { return kCauseTitles[static_cast<size_t>(cause)]; }

std::string abridged(std::string text, size_t most) {
  if (text.size() <= most || utf8::count(text) <= most) return text;
  text.resize(utf8::offset_of(text, most));
  return text + "...";
}

}  // namespace bunraku::preview
