#include "cli/affected_nodes.h"

#include "preview/diff/diff.h"

namespace bunraku::cli {

AffectedNodes affected_nodes_by_diff(const Invocation& invocation) {
  return [&invocation](const std::string& revision, NodeSelection among) {
    preview::Options options{.repository = invocation.value("repository").value_or("."),
                             .facts_directory = invocation.value("facts").value_or(""),
                             .selection = std::move(among),
                             .installed_modules = invocation.has("installed-modules"),
                             .full = invocation.has("full")};
    options.take_selected_environment();
    return preview::affected_nodes(invocation.settings, options, revision);
  };
}

}  // namespace bunraku::cli
