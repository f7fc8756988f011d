#include "preview/check/report.h"

#include "support/terminal.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

std::string finding_as_text(const Finding& finding, const std::vector<std::string>& nodes) {
  const std::string location = printable(finding.problem.location.describe());
  const std::string label =
      paint(severity_name(finding.severity), finding.severity == Severity::Error ? Color::BoldRed : Color::BoldYellow);
  std::string out = fmt::format("{}{}{}: {} [{}]\n", location, location.empty() ? "" : ": ", label,
                                printable(finding.problem.message), finding.problem.name);
  if (!finding.nodes.empty()) out += fmt::format("    on {}\n", printable(some_nodes(nodes, finding.nodes)));
  for (const std::string& detail : finding.problem.details) out += fmt::format("    {}\n", printable(detail));
  return out;
}

std::string stale_entries_as_text(const Baseline::Outcome& baseline) {
  constexpr size_t kMostShown = 10;
  if (baseline.stale.empty()) return "";
  std::string out = fmt::format("Stale in {}, which --update-baseline mends:\n", printable(baseline.path));
  for (size_t i = 0; i < std::min(baseline.stale.size(), kMostShown); ++i)
    out += fmt::format("  {}\n", printable(describe_entry(baseline.stale[i])));
  if (baseline.stale.size() > kMostShown) out += fmt::format("  and {} more\n", baseline.stale.size() - kMostShown);
  return out;
}

std::string verdict_of(const CheckReport& report) {
  const Findings& findings = report.findings;
  std::string counts =
      fmt::format("{}, {}", counted(findings.count(Severity::Error), report.baseline ? "new error" : "error"),
                  counted(findings.count(Severity::Warning), report.baseline ? "new warning" : "warning"));
  if (const auto& baseline = report.baseline) {
    const std::string accepted = counted(baseline->accepted, "finding");
    if (baseline->is_written) return fmt::format("{} now accepts {}", printable(baseline->path), accepted);
    return fmt::format("{}; the baseline accepts {}", findings.all.empty() ? "nothing new" : counts, accepted);
  }
  if (!findings.all.empty()) return counts;
  return findings.gaps.empty() ? "all is well" : "nothing found in what could be checked";
}

}  // namespace

std::string describe_entry(const Baseline::Key& key) {
  return fmt::format("{}{}{}{}{}", key.file, key.file.empty() ? "" : ": ", key.kind, key.subject.empty() ? "" : " ",
                     key.subject);
}

std::string CheckReport::to_text() const {
  std::string found;
  for (const Finding& finding : findings.all) found += finding_as_text(finding, findings.nodes);
  std::string gaps = findings.gaps.empty() ? "" : "Not checked:\n";
  for (const Gap& gap : findings.gaps) gaps += fmt::format("  {}\n", printable(gap.message));
  std::string out;
  for (const std::string& part : {found, baseline ? stale_entries_as_text(*baseline) : "", gaps}) {
    if (!part.empty()) out += part + "\n";
  }
  if (findings.compiled_nodes < findings.nodes.size())
    out += fmt::format("Compiled {} of {}; nothing that the rest read has changed.\n", findings.compiled_nodes,
                       counted(findings.nodes.size(), "node"));
  return fmt::format("{}Checked {} and {}: {}.\n", out, counted(findings.file_count, "file"),
                     counted(findings.nodes.size(), "node"), verdict_of(*this));
}

Value CheckReport::to_data() const {
  const auto finding_as_data = [&](const Finding& finding) {
    Hash entry;
    finding.problem.add_to(entry.set("severity", Value::string(severity_name(finding.severity))));
    entry.set("nodes", array_from(finding.nodes, [&](uint32_t node) { return json_text(findings.nodes[node]); }));
    return Value::hash(std::move(entry));
  };
  const auto gap_as_data = [](const Gap& gap) {
    return Value::hash({{"kind", json_text(gap.kind)}, {"message", json_text(gap.message)}});
  };
  Hash data = json_document();
  data.set("file_count", Value::integer(findings.file_count)).set("node_count", Value::integer(findings.nodes.size()));
  data.set("compiled_nodes", Value::integer(findings.compiled_nodes));
  data.set("errors", Value::integer(findings.count(Severity::Error)));
  data.set("warnings", Value::integer(findings.count(Severity::Warning)));
  data.set("findings", array_from(findings.all, finding_as_data));
  data.set("not_checked", array_from(findings.gaps, gap_as_data));
  if (baseline) {
    const Value stale = array_from(baseline->stale, [](const auto& key) { return Value::hash(key_as_data(key)); });
    data.set("baseline", Value::hash({{"accepted", Value::integer(baseline->accepted)}, {"stale", stale}}));
  }
  return Value::hash(std::move(data));
}

}  // namespace bunraku::preview
