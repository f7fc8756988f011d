#include <algorithm>

#include "cli/command.h"
#include "cli/saved_facts.h"
#include "compiler/hiera_access.h"
#include "compiler/limits.h"
#include "hiera/explanation.h"
#include "pipeline/node_context.h"
#include "support/files.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku::cli {
namespace {

constexpr Flag kLookupFlags[] = {
    {"node", "NAME", "The node to look up for, with the facts last saved for it; without it, this machine"},
    {"facts", "FILE", "Facts to add or replace, as JSON or YAML; or a directory with a file for each node"},
    {"compile", "", "Classify the node and compile first, so that the manifest's variables count", 'c'},
    {"merge", "STRATEGY", "first, unique, hash or deep; without it, as lookup_options say"},
    {"knock-out-prefix", "PREFIX", "For a deep merge: what marks an item for removal"},
    {"sort-merged-arrays", "", "For a deep merge: sort arrays"},
    {"merge-hash-arrays", "", "For a deep merge: merge the hashes of two arrays by position"},
    {"default", "VALUE", "The answer if no key is found"},
    {"type", "TYPE", "Fail unless the answer has this type"},
    {"explain", "", "Show where it looked, the file and line of each candidate, and why one won"},
    {"explain-options", "", "Show how lookup_options were gathered"},
    {"render-as", "FORMAT", "yaml (the default), json or s; an explanation is s by default"},
    {"trusted", "", "Accepted and ignored, as in Puppet"},
};

Value merge_from_flags(const Invocation& invocation) {
  const std::optional<std::string> strategy = invocation.value("merge");
  Hash merge;
  if (const auto prefix = invocation.value("knock-out-prefix")) merge.set("knockout_prefix", Value::string(*prefix));
  if (invocation.has("sort-merged-arrays")) merge.set("sort_merged_arrays", Value::boolean(true));
  if (invocation.has("merge-hash-arrays")) merge.set("merge_hash_arrays", Value::boolean(true));
  if (!merge.empty() && strategy != "deep") {
    throw invocation.usage_error("--knock-out-prefix, --sort-merged-arrays and --merge-hash-arrays need --merge deep");
  }
  if (!strategy) return {};
  if (strategy != "first" && strategy != "unique" && strategy != "hash" && strategy != "deep") {
    throw invocation.usage_error("--merge takes first, unique, hash or deep");
  }
  return Value::hash(merge.set("strategy", Value::string(*strategy)));
}

/// The file that gives the facts of the node that `--node` names; empty without that flag.
std::string facts_file_of_node(const Invocation& invocation) {
  const std::optional<std::string> node = invocation.value("node");
  if (!node) return "";
  std::string saved = fmt::format("{}/facts/{}.yaml", invocation.settings.string("yamldir"), *node);
  if (is_file(saved)) return saved;
  if (const auto given = invocation.value("facts")) return *given;
  throw Error("lookup-no-facts", "there are no facts for the node {}", *node)
      .note(fmt::format("they would be in the store or in {}; give them with --facts FILE", saved));
}

Hash facts_to_add(const std::string& path) {
  const Value given = Facts::from_file(path).all();
  constexpr std::string_view kIdentityFacts[] = {"hostname", "domain", "fqdn", "clientcert"};
  const size_t identities = std::count_if(std::begin(kIdentityFacts), std::end(kIdentityFacts),
                                          [&](std::string_view name) { return given.as_hash().contains(name); });
  if (identities != 0 && identities != std::size(kIdentityFacts)) {
    throw Error("lookup-partial-identity", "{} must give all of hostname, domain, fqdn and clientcert, or none", path)
        .note("with only some, the lookup would mix two nodes' data");
  }
  return given.as_hash();
}

/// Nothing if no key is found and there is no default.
std::optional<Value> answer_lookup(const Invocation& invocation, Compiler& compiler, const hiera::Request& request) {
  const std::optional<std::string> wanted = invocation.value("type");
  const TypeRef type = wanted ? compiler.loader().parse(*wanted) : TypeRef();
  const Value keys = invocation.words.empty() ? Value::strings({"lookup"}) : Value::strings(invocation.words);
  std::optional<Value> found;
  within_compile_limits(invocation.settings,
                        [&] { found = lookup_first(compiler.top_scope(), keys.as_array(), type.get(), request); });
  if (found) return found;
  const std::optional<std::string> fallback = invocation.value("default");
  if (!fallback) return std::nullopt;
  if (type) assert_instance(*type, Value::string(*fallback), "the default");
  return Value::string(*fallback);
}

std::string render_lookup(const Value& value, std::string_view format) {
  return format == "json" || format == "yaml" ? render_data(value, format) : ruby_to_s(value);
}

int explain_lookup(const Invocation& invocation, Compiler& compiler, hiera::Request request, std::string_view format) {
  using Subject = hiera::Explanation::Subject;
  hiera::Explanation explanation(!invocation.has("explain-options") ? Subject::Data
                                 : invocation.has("explain")        ? Subject::Both
                                                                    : Subject::Options);
  request.explanation = &explanation;
  const auto show = [&] {
    print_line(format == "s" ? explanation.to_text() : render_lookup(explanation.to_data(), format));
  };
  try {
    answer_lookup(invocation, compiler, request);
  } catch (const Error&) {
    // The steps that led to an error are what the user asked to see.
    show();
    throw;
  }
  show();
  return 0;
}

int run_lookup(Invocation& invocation) {
  const hiera::Request request{.merge = merge_from_flags(invocation)};
  const bool explains = invocation.has("explain") || invocation.has("explain-options");
  if (invocation.words.empty() && (invocation.has("explain") || !explains)) throw invocation.usage_error("name a key");
  const std::string format = ascii_lower(invocation.value("render-as").value_or(explains ? "s" : "yaml"));
  if (format != "s" && format != "json" && format != "yaml" && format != "binary") {
    throw invocation.usage_error("--render-as takes yaml, json or s");
  }

  const bool compiles = invocation.has("compile");
  const std::optional<NodeFacts> stored = saved_facts_of(invocation, invocation.value("node").value_or(""));
  const std::optional<std::string> given = given_facts_file(invocation);
  // An inventory holds data, so it counts even where Puppet would ask no classifier.
  const bool has_inventory = invocation.settings.string("node_terminus") == "inventory";
  NodeContext context(invocation.settings, {.role = Role::Lookup,
                                            .node = invocation.value("node").value_or(""),
                                            .facts_file = stored ? "" : facts_file_of_node(invocation),
                                            .saved_facts = stored,
                                            .added_facts = given ? facts_to_add(*given) : Hash(),
                                            .code = {.main = compiles ? MainManifest() : MainManifest::none()},
                                            .classify = compiles || has_inventory,
                                            .classified_classes = compiles});
  // Without a manifest this only sets `$settings::...`, which data may name.
  const std::unique_ptr<Compiler> compiler = context.compile().compiler;

  if (explains) return finish(explain_lookup(invocation, *compiler, request, format));
  const std::optional<Value> answer = answer_lookup(invocation, *compiler, request);
  if (answer) print_line(render_lookup(*answer, format));
  return finish(answer ? 0 : 1);
}

}  // namespace

constexpr Command kLookupCommand{
    .name = "lookup",
    .summary = "Look up a key in Hiera's data, or explain where its value comes from",
    .usage = "lookup KEY... [--node NAME] [--facts FILE] [--merge STRATEGY] [--explain]",
    .example = "lookup ntp::servers --node web1.example.com --facts web1.json --explain",
    .flags = kLookupFlags,
    .run = run_lookup,
    .run_mode = RunMode::Server,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
