#include <algorithm>

#include "catalog/core_types.h"
#include "catalog/former_types.h"
#include "catalog/schema.h"
#include "cli/command.h"
#include "compiler/functions/builtins.h"
#include "engine/provider_set.h"
#include "pipeline/apply.h"
#include "ruby/agent/schemas.h"
#include "support/ranges.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::cli {
namespace {

constexpr Flag kDescribeFlags[] = {
    {"list", "", "List every type, with a line about each", 'l'},
    {"short", "", "Name the attributes without explaining them", 's'},
    {"providers", "", "Explain the providers too", 'p'},
    {"meta", "", "Include the metaparameters", 'm'},
    {"functions", "", "List the built-in functions, or explain the one that is named"},
};

Value attribute_docs(std::span<const Attribute> attributes) {
  Hash docs;
  for (const Attribute& attribute : attributes) docs.set(attribute.name, Value::string(attribute.doc));
  return Value::hash(std::move(docs));
}

/// In the form of `ruby::docs_of_type`.
Value docs_of(std::string_view name, NodeContext& context) {
  if (const CoreType* core = find_core_type(name); core != nullptr && !core->doc.empty()) {
    Hash providers;
    for (const engine::ProviderRow* row : engine::native_providers(name)) {
      if (!row->doc.empty()) providers.set(row->name, Value::string(row->doc));
    }
    Hash docs{{"text", Value::string(core->doc)}, {"attributes", attribute_docs(core->attributes)}};
    return Value::hash(docs.set("providers", Value::hash(std::move(providers))));
  }
  const ResourceSpec* spec = context.loader().find_resource_type(name);
  if (spec == nullptr || spec->schema == nullptr) {
    Error unknown("unknown-resource-type", "Unknown type {}", name);
    throw_if_former_core_type(unknown, name);
    throw unknown.suggest(name, context.resource_type_names());
  }
  return ruby::docs_of_type(name);
}

std::string first_sentence(std::string_view text) {
  // Modules indent their texts, and many start with a tag for puppet-strings.
  text = trim(without_prefix(trim(text), "@summary"));
  const std::string paragraph = Regex::get(R"(\s+)").replace_all(trim(text.substr(0, text.find("\n\n"))), " ");
  return paragraph.substr(0, std::min(paragraph.find(". "), paragraph.size()) + 1);
}

void print_section(std::string_view heading, const Value& docs, bool with_text) {
  std::vector<std::string> names = strings_of(docs.as_hash(), [](const auto& entry) { return entry.key.as_string(); });
  if (names.empty()) return;
  std::sort(names.begin(), names.end());
  print(fmt::format("\n{}\n{}\n", heading, std::string(heading.size(), '-')));
  if (!with_text) return print_line("    " + join(names, ", "));
  for (const std::string& name : names)
    print(fmt::format("\n- **{}**\n    {}\n", name, replace_all(trim(docs.get(name).as_string()), "\n", "\n    ")));
}

int describe_functions(Invocation& invocation) {
  if (invocation.words.size() > 1) throw invocation.usage_error("name one function, or none to list them all");
  std::vector<std::string> names = builtin_names();
  if (invocation.words.empty()) {
    std::sort(names.begin(), names.end());
    for (const std::string& name : names) print_line(fmt::format("{:<16} - {}", name, find_builtin(name).front().doc));
    return finish(0);
  }
  const std::string& name = invocation.words.front();
  const std::span<const Builtin> overloads = find_builtin(name);
  if (overloads.empty())
    throw Error(errors::kUnknownFunction, "Unknown built-in function {}", name).suggest(name, names);
  print(fmt::format("{}\n{}\n{}\n\n", name, std::string(name.size(), '='), overloads.front().doc));
  for (const Builtin& overload : overloads) print_line(fmt::format("    {}({})", name, overload.signature));
  return finish(0);
}

int run_describe(Invocation& invocation) {
  if (invocation.has("functions")) return describe_functions(invocation);
  NodeContext context(invocation.settings);
  // It applies nothing, but providers read facts as they load.
  const LocalRun run(context);
  if (invocation.has("list")) {
    for (const std::string& name : context.resource_type_names()) {
      print_line(fmt::format("{:<15} - {}", name, first_sentence(docs_of(name, context).get("text").as_string())));
    }
    return finish(0);
  }
  if (invocation.words.size() != 1) throw invocation.usage_error("name one type, or give --list");
  const std::string name = ascii_lower(invocation.words.front());
  const Value docs = docs_of(name, context);
  print_line(fmt::format("{}\n{}\n{}", name, std::string(name.size(), '='), trim(docs.get("text").as_string())));
  print_section("Parameters", docs.get("attributes"), !invocation.has("short"));
  if (invocation.has("meta"))
    print_section("Meta Parameters", attribute_docs(metaparameter_table()), !invocation.has("short"));
  print_section("Providers", docs.get("providers"), invocation.has("providers"));
  return finish(0);
}

}  // namespace

constexpr Command kDescribeCommand{
    .name = "describe",
    .summary = "Explain a resource type and its attributes, or a function",
    .usage = "describe TYPE [--short] [--providers] [--meta]\ndescribe --list\ndescribe --functions [FUNCTION]",
    .example = "describe file --short",
    .flags = kDescribeFlags,
    .run = run_describe,
};

}  // namespace bunraku::cli
