#include "console/pages/causes.h"

#include "console/secrets.h"
#include "support/ranges.h"

namespace bunraku::console {
namespace {

using health::Finding;

Html cause_title(const Finding& finding, const Secrets& secrets) {
  constexpr size_t kLongest = 200;
  if (finding.resource.empty())
    return finding.kind == Finding::Kind::Compile ? "The catalog does not compile" : "An error in the run";
  return code(clipped(secrets.text(finding.resource), kLongest));
}

Html cause_reach(const Finding& finding) {
  const size_t current = finding.current_nodes();
  if (current == 0) return badge("unchanged", markup("over; was on {}", how_many(finding.nodes.size(), "node")));
  const std::string_view tone = finding.kind == Finding::Kind::Recurring    ? "changed"
                                : finding.kind == Finding::Kind::Corrective ? "corrected"
                                : finding.cached_runs == finding.runs       ? "cached"
                                                                            : "failed";
  return badge(tone, markup("{} now", how_many(current, "node")));
}

Html cause_onset(const health::Onset& onset, Finding::Kind kind, EpochMillis now) {
  Html words = link(report_url(onset.run.hash), relative_time(onset.run.time, now));
  if (onset.oldest_kept) words += " or earlier";
  // Drift does not come from the code.
  if (onset.code.version.empty() || kind == Finding::Kind::Corrective) return words;
  words.add(", with code {}", code_version(onset.code));
  if (onset.code_before.version == onset.code.version) return words + faint(" (as in the run before)");
  return onset.code_before.version.empty() ? words
                                           : words + faint(markup(" (was {})", code_version(onset.code_before)));
}

Html cause_nodes(const Finding& finding, const Url& own_page) {
  constexpr size_t kMostNamed = 5;
  auto nodes = vector_of<const health::AffectedNode*>(finding.nodes, [](const auto& node) { return &node; });
  std::ranges::stable_partition(nodes, [](const auto* node) { return node->current; });
  Html names;
  for (size_t i = 0; i < nodes.size() && i < kMostNamed; ++i)
    names.add("{}{}", i == 0 ? "" : ", ", link(node_url(nodes[i]->name), nodes[i]->name));
  if (nodes.size() > kMostNamed) names.add(" and {}", link(own_page, with_commas(nodes.size() - kMostNamed) + " more"));
  return names;
}

Html cause_runs(const Finding& finding, EpochMillis now) {
  Html words = markup("{}, the last {}", with_commas(finding.runs), relative_time(finding.last, now));
  if (finding.cached_runs > 0) words.add("; {} went on with a cached catalog", with_commas(finding.cached_runs));
  if (finding.forms > 1) words.add("; the message has {} forms", finding.forms);
  return words;
}

}  // namespace

Html code_version(const health::CodeLabel& label) {
  constexpr size_t kLongest = 60;
  return label.version.empty() ? Html() : code(clipped(label.brief(), kLongest));
}

Html cause_card(const Visit& visit, const Finding& finding, const Url& scope, Detail detail) {
  constexpr size_t kBriefMessage = 220;
  const Secrets secrets(visit.store, finding.example.node);
  const std::string message = is_secret_name(finding.property) ? std::string(kHidden) : secrets.text(finding.message);
  const Url own_page = scope.at("cause").choosing("id", finding.id);
  const Html location = file_and_line(finding.location.file, finding.location.line);
  const Html onset = finding.onset ? cause_onset(*finding.onset, finding.kind, visit.now) : Html();
  const bool of_one_node = detail == Detail::OfOneNode;
  Html card = markup("<header><h3>{}</h3>{}</header>",
                     link(of_one_node ? report_url(finding.example.hash) : own_page, cause_title(finding, secrets)),
                     of_one_node ? Html() : cause_reach(finding));
  if (detail != Detail::Whole) {
    // The further lines of a compile's error only say what was being evaluated.
    const size_t end = finding.kind == Finding::Kind::Compile ? message.find('\n') : std::string::npos;
    card.add(R"(<p><code class="text">{}</code></p><p class="about">{}{}</p>)",
             clipped(message.substr(0, end), kBriefMessage), location,
             onset.empty() ? onset : markup("<span>Began {}</span>", onset));
  } else {
    const Html in_class = finding.containing_class.empty() ? Html() : markup(" in {}", code(finding.containing_class));
    card.add(R"(<div class="message">{}</div>)", long_text(message));
    card += properties({{"Where", location + in_class},
                        {"Began", onset},
                        {"Runs", cause_runs(finding, visit.now)},
                        {"Nodes", cause_nodes(finding, own_page)},
                        {"Example", link(report_url(finding.example.hash), "The report of " + finding.example.node)}});
  }
  return markup(R"(<article class="cause" data-key="{}">{}</article>)", finding.id, card);
}

}  // namespace bunraku::console
