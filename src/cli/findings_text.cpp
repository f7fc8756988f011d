#include "cli/findings_text.h"

#include <algorithm>

#include "cli/node_text.h"
#include "support/ranges.h"
#include "support/terminal.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

using health::Finding;

constexpr std::string_view kFindingIndent = "    ";

class FindingWriter {
 public:
  FindingWriter(const Finding& finding, const FindingsWording& wording, EpochMillis now, bool all)
      : finding_(finding), wording_(wording), now_(now), all_(all) {}

  std::string write() {
    const bool current = finding_.current_nodes() > 0;
    page_ = in_color(heading(), current ? Color::Bold : Color::None);
    if (!finding_.location.file.empty()) page_ += "  " + printable(finding_.location.describe());
    page_ += fmt::format("\n{}{}\n", kFindingIndent, shortened(finding_.message, kFindingIndent));
    add_other_forms();
    add_nodes();
    if (finding_.onset) add_onset(*finding_.onset);
    add_row("Last", fmt::format("{}, {}", local_moment(finding_.last, now_), time_ago(finding_.last, now_)));
    if (!finding_.example.hash.empty())
      add_row("See", in_color("bunraku reports --report " + printable(finding_.example.hash), Color::Faint));
    return std::move(page_);
  }

 private:
  std::string heading() const {
    if (finding_.kind == Finding::Kind::Compile) return "The catalog does not compile";
    if (finding_.resource.empty()) return "An error in the run";
    return printable(finding_.resource + (finding_.property.empty() ? "" : "/" + finding_.property));
  }

  std::string shortened(std::string_view message, std::string_view indent) const {
    constexpr size_t kMostLines = 6;
    constexpr size_t kMostCharacters = 600;
    size_t end = 0;
    for (size_t i = 0; i < kMostLines && end < message.size(); ++i)
      end = std::min(message.find('\n', end + 1), message.size());
    end = all_ ? message.size() : std::min(end, utf8::offset_of(message, kMostCharacters));
    // The bar keeps a node's lines from passing for ours.
    return "| " + printable_lines(message.substr(0, end), std::string(indent) + "| ") +
           (end < message.size() ? " [...]" : "");
  }

  void add_row(std::string_view label, std::string_view text) {
    page_ += fmt::format("{}{}{}\n", kFindingIndent, in_color(fmt::format("{:7}", label), Color::Faint), text);
  }

  void add_other_forms() {
    if (finding_.other_forms.empty()) return;
    add_row("Also", fmt::format("in {}, such as", counted(finding_.forms - 1, "other form")));
    for (size_t i = 0; i < (all_ ? finding_.other_forms.size() : 1); ++i)
      page_ += fmt::format("{}{}\n", kFindingIndent, shortened(finding_.other_forms[i], kFindingIndent));
  }

  void add_nodes() {
    constexpr size_t kMostNames = 3;
    std::string_view label = "Nodes";
    for (const bool current : {true, false}) {
      std::vector<std::string> names;
      for (const health::AffectedNode& node : finding_.nodes) {
        if (node.current == current) names.push_back(printable(node.name));
      }
      if (names.empty()) continue;
      const std::string count = fmt::format("{} {}", names.size(), current ? wording_.current : wording_.past);
      add_row(std::exchange(label, ""), fmt::format("{}: {}", in_color(count, current ? Color::Red : Color::Green),
                                                    some_names(names, all_ ? names.size() : kMostNames)));
    }
    if (wording_.runs.empty()) return;
    const int64_t cached = finding_.cached_runs;
    const std::string share = cached == finding_.runs ? "" : fmt::format("{} of them ", cached);
    add_row("Runs", fmt::format("{}{}", finding_.runs, cached == 0 ? "" : ", " + share + "on a cached catalog"));
  }

  void add_onset(const health::Onset& onset) {
    const std::string when = local_moment(onset.run.time, now_);
    const std::string node = printable(onset.run.node);
    // Drift does not come from the code.
    if (finding_.kind == Finding::Kind::Corrective) {
      if (finding_.runs > 1) add_row("First", fmt::format("{}, on {}", when, node));
      return;
    }
    add_row("Began", onset.oldest_kept ? fmt::format("{} or earlier: the store has no older report of {}", when, node)
                                       : fmt::format("{}, {}, on {}", when, time_ago(onset.run.time, now_), node));
    if (onset.code.version.empty()) return;
    std::string code = fmt::format("{} in {}", printable(onset.code.brief()), printable(onset.run.environment));
    if (onset.code_before.version == onset.code.version) {
      code += ", as in the run before";
    } else if (!onset.code_before.version.empty()) {
      code += fmt::format(", {}; the run before had {}", in_color("which was new", Color::Yellow),
                          printable(onset.code_before.brief()));
    }
    add_row("Code", code);
  }

  const Finding& finding_;
  const FindingsWording& wording_;
  EpochMillis now_;
  bool all_;
  std::string page_;
};

std::string findings_summary(const health::Findings& findings, const FindingsWording& wording,
                             const std::string& period) {
  const std::string groups = counted(findings.groups.size() + findings.omitted, wording.group);
  const std::string nodes = counted(findings.nodes, "node");
  if (wording.runs.empty()) return fmt::format("{} on every run, on {}{}", groups, nodes, period);
  return fmt::format(
      "{} {} on {}{}: {}; {} {}", counted(static_cast<size_t>(findings.runs), "run"), wording.runs, nodes, period,
      groups, findings.current_nodes == 0 ? "no node" : counted(findings.current_nodes, "node"), wording.current);
}

}  // namespace

std::string local_moment(EpochMillis time, EpochMillis now) {
  const auto day_of = [](EpochMillis one) { return format_local(one / 1000, "%F"); };
  std::string day = day_of(time);
  if (day == day_of(now)) day = "today";
  if (day == day_of(health::parse_moment("yesterday", now))) day = "yesterday";
  return day + format_local(time / 1000, " %H:%M");
}

std::string period_text(const health::Period& period, EpochMillis now) {
  std::string text = period.since == 0 ? "" : " since " + local_moment(period.since, now);
  if (period.until != health::kEndOfTime) text += " until " + local_moment(period.until, now);
  return text.empty() ? text : text + format_local(now / 1000, " %Z");
}

std::string findings_text(const health::Findings& findings, const FindingsWording& wording,
                          const health::Period& period, bool all) {
  const EpochMillis now = epoch_millis();
  if (findings.runs == 0) return fmt::format("{}{}\n", wording.none, period_text(period, now));
  std::string page = in_color(findings_summary(findings, wording, period_text(period, now)), Color::Bold) + "\n";
  for (const Finding& finding : findings.groups) page += "\n" + FindingWriter(finding, wording, now, all).write();
  if (findings.omitted > 0) page += fmt::format("\nAnd {} more, which --all shows\n", findings.omitted);
  return page;
}

}  // namespace bunraku::cli
