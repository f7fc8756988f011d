#include "preview/check/baseline.h"

#include <algorithm>

#include "support/file_access.h"
#include "support/files.h"
#include "support/text.h"
#include "value/config_value.h"
#include "value/json.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

constexpr int64_t kBaselineVersion = 1;

/// Whether the check would have found all that the entry stands for.
bool could_see(const Findings& findings, bool needs_nodes) {
  return findings.covers_files && (!needs_nodes || findings.covers_fleet);
}

ConfigValue read_baseline_document(const std::string& path) {
  if (!path_exists(path))
    throw Error("baseline-missing", "there is no baseline {}", path).note("--update-baseline writes it");
  const uint32_t source = add_source(path, read_text_file(path));
  KeyLocations locations;
  Value document = parse_json_source(source, {.locations = &locations});
  return {std::move(document), "a baseline", {"baseline-invalid"}, {.file = source}, std::move(locations)};
}

}  // namespace

Baseline::Key key_of(const Finding& finding) {
  // As JSON gives them back.
  return {with_bad_bytes_escaped(finding.problem.location.file), finding.problem.name,
          with_bad_bytes_escaped(finding.subject)};
}

Hash key_as_data(const Baseline::Key& key) {
  Hash data;
  if (!key.file.empty()) data.set("file", Value::string(key.file));
  data.set("kind", Value::string(key.kind));
  if (!key.subject.empty()) data.set("subject", Value::string(key.subject));
  return data;
}

void Baseline::read() {
  const ConfigValue document = read_baseline_document(path_);
  if (const ConfigValue version = document["version"]; version.integer(1, INT64_MAX) != kBaselineVersion)
    throw version.error(fmt::format("this program reads only version {} of a baseline", kBaselineVersion));
  document.allow_only({"version", "accepted"});
  for (const ConfigValue& item : document["accepted"].list("an accepted finding")) {
    item.allow_only({"file", "kind", "subject", "count", "needs_nodes", "nodes"});
    Entry& entry = entries_[{item["file"].string_or(), item["kind"].nonempty_string(), item["subject"].string_or()}];
    // A merge may have left an entry twice, which accepts no more than once.
    entry.count = std::max<size_t>(entry.count, item["count"] ? item["count"].integer(1, INT32_MAX) : 1);
    entry.needs_nodes = item["needs_nodes"].flag();
    if (!item["nodes"]) continue;
    for (const ConfigValue& node : item["nodes"].list("a node")) entry.nodes.insert(node.nonempty_string());
  }
}

Baseline::Entries Baseline::entries_for(const Findings& findings) {
  Entries entries;
  for (const Finding& finding : findings.all) {
    Entry& entry = entries[key_of(finding)];
    ++entry.count;
    entry.needs_nodes = entry.needs_nodes || finding.needs_nodes;
    if (finding.severity != Severity::Error) continue;
    for (const uint32_t node : finding.nodes) entry.nodes.insert(with_bad_bytes_escaped(findings.nodes[node]));
  }
  return entries;
}

void Baseline::update(const Findings& findings) {
  if (!findings.covers_files) {
    throw Error("baseline-incomplete", "{} is not written, because an error cut the check short", path_)
        .note("check without --update-baseline shows it");
  }
  Entries found = entries_for(findings);
  // A check of some nodes, or of none, says nothing of the rest.
  for (auto& [key, old] : findings.covers_fleet ? Entries() : entries_) {
    if (!old.needs_nodes && !found.contains(key)) continue;
    Entry& entry = found[key];
    if (old.needs_nodes) entry.count = std::max(entry.count, old.count);
    entry.needs_nodes = old.needs_nodes;
    entry.nodes.merge(old.nodes);
  }
  entries_ = std::move(found);
  // A link to the baseline stays a link.
  const std::string path = real_path_of(path_).value_or(path_);
  const auto old = examine_path(path);
  write_file_atomically(path, to_json(), old ? old->st_mode & ACCESSPERMS : 0644, {.keep_owner = true});
  is_written_ = true;
}

/// An entry takes one line, so that a review and a merge see it whole.
std::string Baseline::to_json() const {
  std::string lines;
  for (const auto& [key, entry] : entries_) {
    Hash data = key_as_data(key);
    if (entry.count > 1) data.set("count", Value::integer(entry.count));
    if (entry.needs_nodes) data.set("needs_nodes", Value::boolean(true));
    if (!entry.nodes.empty()) data.set("nodes", array_from(entry.nodes, json_text));
    lines += fmt::format("{}\n    {}", lines.empty() ? "" : ",", bunraku::to_json(Value::hash(std::move(data))));
  }
  return fmt::format("{{\n  \"version\": {},\n  \"accepted\": [{}\n  ]\n}}\n", kBaselineVersion, lines);
}

Baseline::Outcome Baseline::sift(Findings& findings) const {
  Outcome outcome{.path = path_, .is_written = is_written_};
  const Entries found = entries_for(findings);
  for (const auto& [key, entry] : entries_) {
    const auto now = found.find(key);
    const bool has_shrunk = now == found.end() || now->second.count < entry.count ||
                            (findings.covers_fleet && !std::ranges::includes(now->second.nodes, entry.nodes));
    if (has_shrunk && could_see(findings, entry.needs_nodes)) outcome.stale.push_back(key);
  }
  std::map<Key, size_t> seen;
  const auto is_accepted = [&](Finding& finding) {
    const auto entry = entries_.find(key_of(finding));
    if (entry == entries_.end()) return false;
    if (const size_t most = entry->second.count; ++seen[entry->first] > most) {
      finding.problem.details.push_back(
          fmt::format("the baseline accepts {} of the {} like it in this file, so the new one may be further up", most,
                      found.at(entry->first).count));
      return false;
    }
    if (finding.severity != Severity::Error) return true;
    std::erase_if(finding.nodes, [&](uint32_t node) {
      return entry->second.nodes.contains(with_bad_bytes_escaped(findings.nodes[node]));
    });
    if (!finding.nodes.empty()) finding.problem.details.emplace_back("the baseline accepts it, but not on these nodes");
    return finding.nodes.empty();
  };
  for (Finding& finding : std::exchange(findings.all, {})) {
    if (is_accepted(finding)) {
      ++outcome.accepted;
    } else {
      findings.all.push_back(std::move(finding));
    }
  }
  return outcome;
}

}  // namespace bunraku::preview
