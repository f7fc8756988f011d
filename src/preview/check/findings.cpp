#include "preview/check/findings.h"

#include <algorithm>
#include <tuple>

#include "support/terminal.h"
#include "support/text.h"
#include "value/nested.h"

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
  const auto slot = std::ranges::lower_bound(finding.nodes, *node);
  if (slot == finding.nodes.end() || *slot != *node) finding.nodes.insert(slot, *node);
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
  std::ranges::sort(findings_, {}, [](const Finding& finding) {
    return std::tie(finding.severity, finding.problem.location.file, finding.problem.location.line,
                    finding.problem.message);
  });
}

size_t Findings::count(Severity severity) const { return std::ranges::count(findings_, severity, &Finding::severity); }

std::string Findings::to_text() const {
  std::string out;
  for (const auto& [severity, problem, affected] : findings_) {
    const std::string location = printable(problem.location.describe());
    const std::string label =
        paint(severity_name(severity), severity == Severity::Error ? Color::BoldRed : Color::BoldYellow);
    out += fmt::format("{}{}{}: {} [{}]\n", location, location.empty() ? "" : ": ", label, printable(problem.message),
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
    entry.set("nodes", array_from(affected, [&](uint32_t node) { return json_text(nodes[node]); }));
    entries.push_back(Value::hash(std::move(entry)));
  }
  Hash data = json_document();
  data.set("file_count", Value::integer(file_count)).set("node_count", Value::integer(nodes.size()));
  data.set("errors", Value::integer(count(Severity::Error))).set("warnings", Value::integer(count(Severity::Warning)));
  return Value::hash(data.set("findings", Value::array(std::move(entries))));
}

}  // namespace bunraku::preview
