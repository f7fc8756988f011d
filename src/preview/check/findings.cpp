#include "preview/check/findings.h"

#include <algorithm>
#include <tuple>

#include "support/digest.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

/// Data may hold secrets, which a short digest would not hide.
bool is_code_file(std::string_view path) {
  return path.ends_with(".pp") || path.ends_with(".epp") || path.ends_with(".erb") || path.ends_with(".rb");
}

/// The same however the line is indented or its arrow is aligned.
std::string digest_of_line(std::string_view line) {
  constexpr size_t kDigits = 8;
  std::string code(line);
  std::erase_if(code, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  return "code " + hex_digest(Digest::Algorithm::Sha256, code).substr(0, kDigits);
}

}  // namespace

std::string_view severity_name(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

Findings::Findings(const CodeTree& tree) : root(tree.repository().root()), top(tree.repository().top()), tree_(&tree) {}

void Findings::add(Severity severity, const Error& error, std::string subject, const NodeSet& affected) {
  Problem problem = problem_of(error, *tree_);
  const size_t number = grouping_.find(problem.identity(), "").number;
  if (number < all.size()) return;
  if (!subject.empty()) named_.try_emplace(problem.ending(), number);
  all.push_back({severity, std::move(problem), affected, std::move(subject), needs_nodes_});
}

void Findings::add(Severity severity, Problem problem, std::optional<uint32_t> node) {
  const auto named = named_.find(problem.ending());
  const size_t number =
      named != named_.end() ? named->second : grouping_.find(problem.identity(), node ? nodes[*node] : "").number;
  if (number == all.size()) all.push_back({.severity = severity, .needs_nodes = needs_nodes_});
  Finding& finding = all[number];
  // Its words are those of its first node, whichever was compiled first.
  const bool leads =
      finding.nodes.empty() ? node || finding.problem.message.empty() : node && *node < finding.nodes.front();
  if (leads && finding.subject.empty()) finding.problem = std::move(problem);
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

void Findings::conclude() {
  std::ranges::sort(all, {}, [](const Finding& finding) {
    return std::tie(finding.severity, finding.problem.location.file, finding.problem.location.line,
                    finding.problem.message);
  });
  std::string_view file;
  std::string text;
  std::vector<std::string_view> lines;
  for (Finding& finding : all) {
    const FileLine& location = finding.problem.location;
    if (!finding.subject.empty() || location.line == 0 || !is_code_file(location.file)) continue;
    if (std::exchange(file, location.file) != location.file) {
      // A module that is checked by itself is not at the top of its tree.
      const std::string path = absolute_path(file, is_file(absolute_path(file, tree_->root())) ? tree_->root() : root);
      text = empty_on_error<std::string>([&] { return read_file(path); });
      lines = split(text, "\n");
    }
    if (location.line <= lines.size()) finding.subject = digest_of_line(lines[location.line - 1]);
  }
}

size_t Findings::count(Severity severity) const { return std::ranges::count(all, severity, &Finding::severity); }

}  // namespace bunraku::preview
