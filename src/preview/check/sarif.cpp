// The findings of `check` as SARIF 2.1.0, in the subset that GitHub's code scanning reads.

#include <algorithm>

#include "environment/settings.h"
#include "http/url.h"
#include "preview/check/report.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/nested.h"

namespace bunraku::preview {
namespace {

/// GitHub refuses a run that has more.
constexpr size_t kMostResults = 25'000;

struct SarifRule {
  std::string_view kind;
  std::string_view title;
  std::string_view help;
};

constexpr SarifRule kSarifRules[] = {
    {"dependency-cycle", "Dependency cycle", "Resources wait for each other, so none of them can be applied."},
    {"file-not-found", "Missing file", "The code reads a file that does not exist."},
    {"language", "Warning of the parser or the compiler", "The code works, but perhaps not as it was meant to."},
    {"missing-source", "Missing source", "No puppet:/// source of a resource exists, so it fails on the node."},
    {"parameter-invalid", "Invalid value", "A run refuses this value, and so applies nothing."},
    {"sensitive-export", "Exported Sensitive value", "No other node can collect a resource with a Sensitive value."},
    {"sensitive-placeholder", "Interpolated Sensitive value", "A placeholder would be written in place of a secret."},
    {"template-not-found", "Missing template", "The code renders a template that does not exist."},
    {"unknown-class", "Unknown class", "No manifest on the module path defines the class."},
    {errors::kUnknownFunction, "Unknown function", "No module on the module path has the function."},
    {"unknown-parameter", "Unknown parameter", "The class, type or template has no parameter of this name."},
    {"unknown-resource-type", "Unknown resource type", "No module on the module path has the resource type."},
    {"unknown-type", "Unknown type", "No module on the module path has the data type or resource type."},
    {"unread-file", "Unread data file", "No level of the hierarchy has the file's path. Rename it or remove it."},
    {"unread-key", "Unread key", "Nothing looks up the key. Correct its name or remove it."},
    {"unset-variable", "Unset variable in a hierarchy", "Lookups pass over the level, and take a lower one's values."},
    {"unused-class", "Unused class", "None of the nodes that were compiled has the class."},
    {"yaml-scalar", "Misread YAML value", "YAML reads the value as something else than it seems. Put it in quotes."},
};

bool is_source_excerpt(std::string_view detail) { return Regex::get(R"(\A *\d* \|)").matches(utf8::scrub(detail)); }

Value sarif_text(std::string_view text) { return Value::hash({{"text", json_text(text)}}); }

/// Braces would mark an argument, and `[a](b)` a link.
Value sarif_message(std::string_view text) {
  return sarif_text(replace_all(replace_all(replace_all(text, "{", "{{"), "}", "}}"), "](", "] ("));
}

Value sarif_rule(const Finding& finding) {
  const std::string& kind = finding.problem.name;
  const std::string general = "Error: " + replace_all(kind, "-", " ");
  const SarifRule* known = find_where(kSarifRules, [&](const SarifRule& rule) { return rule.kind == kind; });
  const SarifRule rule =
      known != nullptr ? *known : SarifRule{kind, general, "A file is invalid, or a node does not compile or apply."};
  return Value::hash({{"id", json_text(kind)},
                      {"shortDescription", sarif_text(rule.title)},
                      {"fullDescription", sarif_text(rule.help)},
                      {"help", sarif_text(rule.help)},
                      {"defaultConfiguration", Value::hash({{"level", json_text(severity_name(finding.severity))}})}});
}

/// A code host shows only a result that has a location in the repository.
std::string anchor_file(const Findings& findings) {
  for (const char* name : {"manifests/site.pp", "environment.conf", "Puppetfile"}) {
    if (std::string path = join_path(findings.root, name); is_file(path)) return path;
  }
  return findings.root;
}

Value sarif_location(std::string_view path, uint32_t line, const Findings& findings) {
  const std::string_view relative = without_prefix(without_prefix(path, findings.top), "/");
  const Hash artifact{{"uri", Value::string(percent_encode(relative.empty() ? "." : relative, "/"))},
                      {"uriBaseId", Value::string("%SRCROOT%")}};
  const Hash physical{{"artifactLocation", Value::hash(artifact)},
                      {"region", Value::hash({{"startLine", Value::integer(std::max(line, 1U))}})}};
  return Value::hash({{"physicalLocation", Value::hash(physical)}});
}

Hash sarif_result(const Finding& finding, const Findings& findings) {
  const FileLine& location = finding.problem.location;
  const std::string given = location.file.empty() ? "" : absolute_path(location.file, findings.root);
  // A host shows no result in a file that is named through a link.
  const std::string path = real_path_of(given).value_or(given);
  const bool is_inside = !path.empty() && is_within(path, findings.top);
  std::vector<std::string> lines{finding.problem.message};
  if (!is_inside && !path.empty()) lines.push_back("at " + location.describe());
  if (!finding.nodes.empty()) lines.push_back("on " + some_nodes(findings.nodes, finding.nodes));
  // The host shows the source itself.
  std::ranges::copy_if(finding.problem.details, std::back_inserter(lines),
                       [](const std::string& detail) { return !is_source_excerpt(detail); });
  return {{"ruleId", json_text(finding.problem.name)},
          {"level", json_text(severity_name(finding.severity))},
          {"message", sarif_message(join(lines, "\n"))},
          {"locations", Value::array({is_inside ? sarif_location(path, location.line, findings)
                                                : sarif_location(anchor_file(findings), 1, findings)})}};
}

Value sarif_invocation(const CheckReport& report) {
  Array notifications;
  const auto notify = [&](std::string_view kind, const std::string& message) {
    notifications.push_back(Value::hash({{"descriptor", Value::hash({{"id", json_text(kind)}})},
                                         {"level", Value::string("warning")},
                                         {"message", sarif_message(message)}}));
  };
  for (const Gap& gap : report.findings.gaps) notify(gap.kind, "Not checked: " + gap.message);
  if (report.baseline) {
    for (const Baseline::Key& key : report.baseline->stale)
      notify("stale-baseline", "Stale in the baseline: " + describe_entry(key));
  }
  if (const size_t count = report.findings.all.size(); count > kMostResults)
    notify("too-many-findings", fmt::format("Only the first {} of {} findings are here", kMostResults, count));
  return Value::hash({{"executionSuccessful", Value::boolean(report.findings.covers_files)},
                      {"toolExecutionNotifications", Value::array(std::move(notifications))}});
}

}  // namespace

Value CheckReport::to_sarif() const {
  Array rules;
  Array results;
  StringMap<size_t> rule_positions;
  std::map<Baseline::Key, size_t> occurrences;
  for (const Finding& finding : std::span(findings.all).first(std::min(findings.all.size(), kMostResults))) {
    const auto [rule, is_new] = rule_positions.try_emplace(finding.problem.name, rules.size());
    if (is_new) rules.push_back(sarif_rule(finding));
    const Baseline::Key key = key_of(finding);
    const std::string fingerprint = fmt::format(
        "{}:{}", hex_digest(Digest::Algorithm::Sha256, describe_entry(key)).substr(0, 16), ++occurrences[key]);
    Hash result = sarif_result(finding, findings);
    result.set("ruleIndex", Value::integer(rule->second));
    result.set("partialFingerprints", Value::hash({{"finding/v1", Value::string(fingerprint)}}));
    if (baseline) result.set("baselineState", Value::string("new"));
    results.push_back(Value::hash(std::move(result)));
  }
  const Hash driver{{"name", Value::string("bunraku")},
                    {"version", Value::string(program_version())},
                    {"rules", Value::array(std::move(rules))}};
  const Hash run{{"tool", Value::hash({{"driver", Value::hash(driver)}})},
                 {"invocations", Value::array({sarif_invocation(*this)})},
                 {"results", Value::array(std::move(results))}};
  return Value::hash({{"$schema", Value::string("https://json.schemastore.org/sarif-2.1.0.json")},
                      {"version", Value::string("2.1.0")},
                      {"runs", Value::array({Value::hash(run)})}});
}

}  // namespace bunraku::preview
