#include "preview/check/findings.h"

#include <algorithm>
#include <tuple>

#include "support/plural.h"
#include "support/terminal.h"

namespace bunraku::preview {
namespace {

std::string_view severity_name(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

}  // namespace

void Findings::add(Severity severity, Problem problem, std::optional<uint32_t> node) {
  const size_t number = grouping_.find(problem.identity(), node ? nodes[*node] : "").number;
  if (number == findings_.size()) findings_.push_back({severity});
  Finding& finding = findings_[number];
  // Its words are those of its first node, whichever was compiled first.
  const bool leads =
      finding.nodes.empty() ? node || finding.problem.message.empty() : node && *node < finding.nodes.front();
  if (leads) finding.problem = std::move(problem);
  if (!node) return;
  const auto place = std::lower_bound(finding.nodes.begin(), finding.nodes.end(), *node);
  if (place == finding.nodes.end() || *place != *node) finding.nodes.insert(place, *node);
}

bool Findings::attempt(FunctionRef<void()> step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    add(Severity::Error, error);
    return false;
  }
}

void Findings::sort() {
  const auto rank = [](const Finding& finding) {
    return std::tie(finding.severity, finding.problem.file, finding.problem.line, finding.problem.message);
  };
  std::sort(findings_.begin(), findings_.end(), [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
}

size_t Findings::count(Severity severity) const {
  return std::count_if(findings_.begin(), findings_.end(),
                       [&](const Finding& finding) { return finding.severity == severity; });
}

std::string Findings::to_text() const {
  std::string out;
  for (const auto& [severity, problem, affected] : findings_) {
    const std::string place = printable(place_text(problem.file, problem.line));
    const std::string label =
        paint(severity_name(severity), severity == Severity::Error ? Color::BoldRed : Color::BoldYellow);
    out += fmt::format("{}{}{}: {} [{}]\n", place, place.empty() ? "" : ": ", label, printable(problem.message),
                       problem.name);
    if (!affected.empty()) out += fmt::format("    on {}\n", printable(some_nodes(nodes, affected)));
    for (const std::string& detail : problem.details) out += fmt::format("    {}\n", printable(detail));
  }
  const std::string found = findings_.empty() ? "all is well"
                                              : fmt::format("{}, {}", counted(count(Severity::Error), "error"),
                                                            counted(count(Severity::Warning), "warning"));
  return fmt::format("{}{}Checked {} and {}: {}.\n", out, out.empty() ? "" : "\n", counted(file_count, "file"),
                     counted(nodes.size(), "node"), found);
}

Value Findings::to_data() const {
  Array entries;
  for (const auto& [severity, problem, affected] : findings_) {
    Hash entry;
    problem.add_to(entry.set("severity", Value::string(severity_name(severity))));
    Array names;
    for (const uint32_t node : affected) names.push_back(json_text(nodes[node]));
    entries.push_back(Value::hash(entry.set("nodes", Value::array(std::move(names)))));
  }
  Hash data = json_document();
  data.set("file_count", Value::integer(file_count)).set("node_count", Value::integer(nodes.size()));
  data.set("errors", Value::integer(count(Severity::Error))).set("warnings", Value::integer(count(Severity::Warning)));
  return Value::hash(data.set("findings", Value::array(std::move(entries))));
}

}  // namespace bunraku::preview
