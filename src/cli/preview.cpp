// `diff`, `why` and `check`.

#include "cli/affected_nodes.h"
#include "cli/node_selectors.h"
#include "preview/check/check.h"
#include "preview/diff/diff.h"
#include "preview/diff/formats.h"
#include "preview/why/file_users.h"
#include "preview/why/why.h"
#include "support/log.h"
#include "support/number_text.h"
#include "support/text.h"
#include "value/json.h"

namespace bunraku::cli {
namespace {

constexpr Flag kPreviewFacts{"facts", "DIR", "Take the nodes from these files of facts, and not from the store"};
constexpr Flag kPreviewEnvironment{"as-environment", "NAME", "Compile the code as the environment of this name"};
constexpr Flag kPreviewJobs{"jobs", "N", "Compile so many nodes at once", 'j'};
constexpr Flag kPreviewTimeout{"timeout", "SECONDS", "Give up on a compile after so long (30)"};
constexpr Flag kPreviewNode{"node", "GLOB", "Only nodes with such a name"};
constexpr Flag kPreviewJson{"json", "", "Print JSON"};

constexpr auto kDiffFlags = with_node_selectors({
    kPreviewFacts,
    {"catalogs", "DIR", "Compare with these catalogs that Puppet made, and not with a revision"},
    {"from-compat", "N", "Preview an upgrade of Puppet, from this profile to that of --compat"},
    {"ignore", "RULE", "Leave out TYPE[TITLE].ATTRIBUTE; each part is a glob, and the last two are optional"},
    {"ignore-file", "FILE", "Read such rules from a file, as from .bunraku-diff-ignore"},
    {"fail-on-old-failures", "", "Exit with 1 for a node that fails on both sides too"},
    {"all", "", "Cut no long diff, and show every node's variant of a change"},
    kPreviewJson,
    {"markdown", "", "Print Markdown, for a pull request"},
    {"html", "", "Print one self-contained page, with search"},
    kRepositoryFlag,
    kPreviewEnvironment,
    kInstalledModulesFlag,
    kFullFlag,
    kPreviewJobs,
    kPreviewTimeout,
    kPreviewNode,
});

constexpr auto kCheckFlags = with_node_selectors({
    kPreviewFacts,
    {"os", "", "Compile each role, or a module's classes, on each supported or named operating system"},
    {"onceover", "FILE", "With --os, read this in place of spec/onceover.yaml"},
    {"no-onceover", "", "With --os, read no such file"},
    {"fail-on-warnings", "", "Exit with 1 for a warning too"},
    {"baseline", "FILE", "Report only the findings that this file does not accept"},
    {"update-baseline", "", "Write that file, so that it accepts the present findings"},
    kPreviewJson,
    {"sarif", "", "Print SARIF, for a code host"},
    kRepositoryFlag,
    kPreviewEnvironment,
    kInstalledModulesFlag,
    kFullFlag,
    kPreviewJobs,
    kPreviewTimeout,
    kPreviewNode,
});

constexpr auto kWhyFlags = with_node_selectors({
    {"file", "PATH", "List the nodes that use this file, or any file in this directory"},
    kPreviewFacts,
    kPreviewJson,
    kRepositoryFlag,
    kPreviewEnvironment,
    kInstalledModulesFlag,
    kFullFlag,
    kPreviewJobs,
    kPreviewTimeout,
    kPreviewNode,
});

/// `names` are globs for the nodes, besides those of `--node`.
preview::Options preview_options(const Invocation& invocation, std::vector<std::string> names = {}) {
  for (std::string& glob : invocation.values("node")) names.push_back(std::move(glob));
  preview::Options options{.repository = invocation.value("repository").value_or("."),
                           .facts_directory = invocation.value("facts").value_or(""),
                           .selection = node_selection(invocation, std::move(names)),
                           .environment = invocation.value("as-environment").value_or(""),
                           .installed_modules = invocation.has("installed-modules"),
                           .full = invocation.has("full")};
  options.take_selected_environment();
  if (invocation.has("jobs")) options.jobs = invocation.jobs();
  if (const auto seconds = invocation.value("timeout")) {
    options.time_limit = ruby_float(*seconds).value_or(-1);
    if (options.time_limit < 0) throw invocation.usage_error("--timeout takes seconds, or 0 for no limit");
  }
  return options;
}

/// The old side's profile, or empty if both sides have the same.
std::string from_compat(const Invocation& invocation) {
  const std::optional<std::string> profile = invocation.value("from-compat");
  if (!profile) return "";
  invocation.allow_one_of({"from-compat", "catalogs"});
  const std::string_view profiles = find_setting("compat")->choices;
  if (!contains(split(profiles, ","), *profile))
    throw invocation.usage_error("--from-compat takes one of " + replace_all(profiles, ",", ", "));
  if (!invocation.settings.given_by_flag("compat"))
    throw invocation.usage_error("--from-compat needs --compat, the profile to move to");
  return *profile;
}

int run_diff(Invocation& invocation) {
  const preview::DiffRequest request{invocation.words, invocation.value("catalogs").value_or(""),
                                     invocation.values("ignore"), invocation.values("ignore-file")};
  const size_t most_revisions = request.catalogs_directory.empty() ? 2 : 1;
  if (request.revisions.size() > most_revisions)
    throw invocation.usage_error("too many revisions; nodes are chosen with --node GLOB");
  invocation.allow_one_of({"json", "markdown", "html"});
  const bool html = invocation.has("html");

  preview::Options options = preview_options(invocation);
  options.from_compat = from_compat(invocation);
  const preview::FleetDifference difference = preview::diff_fleet(invocation.settings, options, request);
  if (invocation.has("json")) {
    print_line(to_pretty_json(preview::difference_as_data(difference)));
  } else if (const preview::Outline outline = preview::outline_of(difference, html || invocation.has("all")); html) {
    print(preview::outline_as_html(outline, difference.nodes));
  } else {
    print(invocation.has("markdown") ? preview::outline_as_markdown(outline) : preview::outline_as_text(outline));
  }
  return finish(difference.exit_status(invocation.has("fail-on-old-failures")));
}

int list_file_users(const Invocation& invocation, const std::string& path) {
  if (path.empty() || !invocation.words.empty())
    throw invocation.usage_error("--file takes one path; nodes are chosen with --node GLOB");
  const preview::FileUsers users = preview::find_file_users(invocation.settings, preview_options(invocation), path);
  if (invocation.has("json")) {
    print_line(to_pretty_json(users.to_data()));
  } else {
    for (const std::string& node : users.listed()) print_line(printable(node));
    for (const std::string& remark : users.remarks()) log::warning(remark);
  }
  return finish(users.listed().empty() ? 1 : 0);
}

int run_why(Invocation& invocation) {
  if (const auto path = invocation.value("file")) return list_file_users(invocation, *path);
  if (invocation.words.size() != 2) throw invocation.usage_error("name a node and one thing to ask about");
  const preview::Reply reply = preview::explain(invocation.settings, preview_options(invocation),
                                                {invocation.words[0], invocation.words[1], invocation.has("json")});
  if (!reply.answer.empty()) print_line(reply.answer);
  if (!reply.failure.empty()) log::error(reply.failure);
  return finish(reply.failure.empty() ? 0 : 1);
}

/// With `--os`, the selectors of names and classes choose what is compiled.
std::optional<preview::TrialRequest> trial_request(const Invocation& invocation, const NodeSelection& selection) {
  invocation.allow_one_of({"onceover", "no-onceover"});
  const bool names_file = invocation.has("onceover") || invocation.has("no-onceover");
  if (!invocation.has("os")) {
    if (names_file) throw invocation.usage_error("onceover.yaml is read only with --os");
    return std::nullopt;
  }
  for (const std::string_view flag :
       {"facts", "fact", "not-fact", "environment", "not-environment", "status", "not-status", "since", "until"})
    invocation.allow_one_of({"os", flag});
  return preview::TrialRequest{selection.names, selection.classes,
                               names_file ? std::optional(invocation.value("onceover").value_or("")) : std::nullopt};
}

int run_check(Invocation& invocation) {
  for (const std::string& word : invocation.words) {
    if (contains(word, "/")) throw invocation.usage_error("check reads every file, and its arguments are nodes' names");
  }
  invocation.allow_one_of({"json", "sarif"});
  const preview::BaselineRequest baseline{invocation.value("baseline").value_or(""), invocation.has("update-baseline")};
  if (baseline.path.empty() && (baseline.update || invocation.has("baseline")))
    throw invocation.usage_error("name the baseline with --baseline FILE");
  const preview::Options options = preview_options(invocation, invocation.words);
  const preview::CheckReport report =
      preview::check_repository(invocation.settings, options, baseline, trial_request(invocation, options.selection));
  if (invocation.has("json") || invocation.has("sarif")) {
    print_line(to_pretty_json(invocation.has("json") ? report.to_data() : report.to_sarif()));
  } else {
    print_line(report.to_text());
  }
  const preview::Findings& findings = report.findings;
  const bool warnings_fail = invocation.has("fail-on-warnings") && findings.count(preview::Severity::Warning) > 0;
  return finish(findings.count(preview::Severity::Error) > 0 || warnings_fail ? 1 : 0);
}

}  // namespace

constexpr Command kDiffCommand{
    .name = "diff",
    .summary = "Show what a change of code would do to every node",
    .usage =
        "diff [OLD [NEW]] [--facts DIR] [--json|--markdown|--html]\ndiff --catalogs DIR [NEW] [--facts DIR]\n"
        "diff --from-compat 7 --compat 8 [OLD [NEW]] [--facts DIR]",
    .example = "diff --facts ../facts\ndiff origin/production...HEAD --node 'web*' --markdown",
    .flags = kDiffFlags,
    .run = run_diff,
    .run_mode = RunMode::Server,
};

constexpr Command kWhyCommand{
    .name = "why",
    .summary = "Show where a node's value, resource or class comes from",
    .usage = "why NODE KEY|CLASS|CLASS::PARAMETER|'TYPE[TITLE]' [--facts DIR]\nwhy --file PATH [--facts DIR]",
    .example = "why web1.example.com ntp::servers\nwhy web1.example.com 'File[/etc/motd]' --facts ../facts",
    .flags = kWhyFlags,
    .run = run_why,
    .run_mode = RunMode::Server,
};

constexpr Command kCheckCommand{
    .name = "check",
    .summary = "Validate a control repository, and compile every node",
    .usage =
        "check [GLOB...] [--facts DIR] [--baseline FILE [--update-baseline]] [--json|--sarif]\n"
        "check --os [SYSTEM...] [--class GLOB] [--onceover FILE|--no-onceover]",
    .example = "check --facts ../facts --fail-on-warnings\ncheck --os debian-12 'rocky-*'",
    .flags = kCheckFlags,
    .run = run_check,
    .run_mode = RunMode::Server,
};

}  // namespace bunraku::cli
