// `compile`, and Puppet's spelling of it, `catalog compile`.

#include <unistd.h>

#include <optional>
#include <utility>

#include "catalog/wire.h"
#include "cli/command.h"
#include "cli/restart.h"
#include "cli/saved_facts.h"
#include "compiler/limits.h"
#include "pipeline/node_context.h"
#include "support/diverted_stream.h"
#include "support/log.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kCompileFlags[] = {
    {"facts", "FILE",
     "The node's facts, or a directory with a file for each node; by default the store's, or this machine's"},
    {"execute", "CODE", "Compile this in place of the main manifest", 'e'},
    {"render-as", "FORMAT", "json (the default) or yaml"},
    {"json", "", "The same as --render-as json"},
};

std::optional<NodeFacts> stored_facts_to_compile(const Invocation& invocation) {
  const std::string node = invocation.words.empty() ? "" : invocation.words.front();
  std::optional<NodeFacts> stored = saved_facts_of(invocation, node);
  if (!stored && !node.empty() && !invocation.has("facts") && node != invocation.settings.string("node_name_value")) {
    log::notice(fmt::format("The store has no facts for {}, so this machine's stand in", node));
  }
  return stored;
}

int compile_and_print(Invocation& invocation) {
  if (invocation.words.size() > 1) throw invocation.usage_error("name one node");
  const std::string format = invocation.value("render-as").value_or("json");
  if (format != "json" && format != "yaml" && format != "console")
    throw invocation.usage_error("--render-as takes json or yaml");

  const std::optional<std::string> code = invocation.value("execute");
  // What module Ruby prints must not become part of the catalog.
  std::optional<DivertedStream> diversion(std::in_place, STDOUT_FILENO, STDERR_FILENO);
  NodeContext context(invocation.settings, {.role = Role::Compile,
                                            .node = invocation.words.empty() ? "" : invocation.words.front(),
                                            .facts_file = given_facts_file(invocation).value_or(""),
                                            .saved_facts = stored_facts_to_compile(invocation),
                                            .code = {.main = code ? MainManifest::of(*code) : MainManifest()}});
  const DataForm form = invocation.settings.boolean("rich_data") ? DataForm::Rich : DataForm::Text;
  // The compiler ends here, and its memory serves for the output.
  const Catalog catalog = context.compile().catalog;
  std::string output;
  within_compile_limits(invocation.settings, [&] {
    output = format == "yaml" ? to_yaml(catalog_to_data(catalog, form)) : catalog_to_json(catalog, form);
  });
  diversion.reset();
  print_line(output);
  return finish(0);
}

int run_compile(Invocation& invocation) {
  try {
    return compile_and_print(invocation);
  } catch (const Error& error) {
    restart_if_overtaken(error);
    throw;
  }
}

int run_catalog(Invocation& invocation) {
  invocation.take_action({"compile"});
  return run_compile(invocation);
}

}  // namespace

constexpr Command kCompileCommand{
    .name = "compile",
    .summary = "Print a node's catalog as JSON",
    .usage = "compile [NODE] [--facts FILE] [-e CODE]",
    .example = "compile web1.example.com --facts web1.json --environment staging",
    .flags = kCompileFlags,
    .run = run_compile,
};

constexpr Command kCatalogCommand{
    .name = "catalog",
    .summary = "The same as compile, as Puppet spells it",
    .usage = "catalog compile [NODE] [--facts FILE] [--render-as FORMAT]",
    .example = "catalog compile --manifest site.pp --render-as yaml",
    .flags = kCompileFlags,
    .run = run_catalog,
};

}  // namespace bunraku::cli
