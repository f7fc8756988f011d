// Variables that a hierarchy names and that are not set, so that lookups pass over a level in silence.

#include "environment/legacy_facts.h"
#include "preview/check/survey.h"
#include "support/text.h"

namespace bunraku::preview {
namespace {

Error unset_variable(const Survey::HierarchyVariable& variable, std::string_view reason) {
  return Error("unset-variable", "the level '{}' names %{{{}}}, {}", variable.level, variable.expression, reason)
      .at(variable.location);
}

Error absent_legacy_fact(const Survey::HierarchyVariable& variable, const std::string& replacement) {
  return unset_variable(variable, "a legacy fact that is not sent").note("see " + replacement);
}

Error never_set(const Survey::HierarchyVariable& variable) {
  Error error = unset_variable(variable, "which is set on no node");
  if (top_level_name(variable.expression) == "trusted")
    error.note("$trusted comes from a node's fact named 'trusted', or else from its certificate, if the CA is here");
  return error;
}

}  // namespace

void report_unset_variables(const Settings& settings, const Survey& survey, const Usage& usage, Findings& findings) {
  // A classifier may set a variable of any name.
  const bool lacks_legacy_facts =
      !settings.boolean("include_legacy_facts") && settings.string("node_terminus") == "plain";
  for (const Survey::HierarchyVariable& variable : survey.hierarchy_variables) {
    const std::string_view name = top_level_name(variable.expression);
    const std::optional<std::string> replacement = legacy_fact_replacement(name, FactSyntax::Hiera);
    const bool is_fact = without_prefix(variable.expression, "::").starts_with("facts.");
    const bool code_may_set_it = !is_fact && survey.main_variables.contains(name);
    const auto read = usage.variables.find(variable.expression);
    const auto warn = [&](const Error& warning, const NodeSet& nodes = {}) {
      findings.add(Severity::Warning, warning, variable.expression, nodes);
    };
    if (read == usage.variables.end()) {
      if (replacement && lacks_legacy_facts && !code_may_set_it) warn(absent_legacy_fact(variable, *replacement));
    } else if (replacement && !read->second.legacy_fact_absent_on.empty() && !code_may_set_it) {
      warn(absent_legacy_fact(variable, *replacement), read->second.legacy_fact_absent_on);
    } else if (!read->second.is_ever_set && variable.matters && usage.covers_fleet) {
      // A level that only some nodes have is meant to be so. A node that fails may not have come to its role.
      const bool may_be_set_later = code_may_set_it || usage.failed_nodes == findings.nodes.size();
      if (usage.is_whole() || !may_be_set_later) warn(never_set(variable));
    }
  }
}

}  // namespace bunraku::preview
