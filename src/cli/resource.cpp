#include <algorithm>

#include "catalog/former_types.h"
#include "cli/command.h"
#include "engine/run_turn.h"
#include "engine/signals.h"
#include "pipeline/apply.h"
#include "pipeline/resource_state.h"
#include "support/text.h"
#include "value/yaml.h"

namespace bunraku::cli {
namespace {

constexpr Flag kResourceFlags[] = {
    {"param", "NAME", "Show this parameter too; may be repeated", 'p'},
    {"to_yaml", "", "Print YAML that create_resources can take", 'y'},
    {"types", "", "List the resource types", 't'},
    {"fail", "", "Exit with 1 if the change fails", 'f'},
};

CatalogResource declaration_from(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  CatalogResource declaration{.type = Symbol(capitalize_segments(words[0])), .title = words[1]};
  for (const std::string& word : std::span(words).subspan(2)) {
    const size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == word.size()) {
      throw invocation.usage_error(fmt::format("expected ATTRIBUTE=VALUE, got '{}'", word));
    }
    declaration.set(Symbol(word.substr(0, equals)), Value::string(word.substr(equals + 1)));
  }
  return declaration;
}

std::string as_manifest(std::string_view type, const Value& title, const Hash& state) {
  size_t width = 0;
  for (const auto& entry : state) width = std::max(width, entry.key.as_string().size());
  std::string text = fmt::format("{} {{ {}:\n", type, engine::event_text(title));
  for (const auto& [name, value] : state)
    text += fmt::format("  {:{}} => {},\n", name.as_string(), width, engine::event_text(value));
  return text + "}\n";
}

void print_states(const Invocation& invocation, const Hash& states) {
  const std::string type = ascii_lower(invocation.words[0]);
  if (invocation.has("to_yaml")) {
    print(to_yaml(Value::hash(Hash().set(type, Value::hash(states)))));
    return;
  }
  for (const auto& [title, state] : states) print(as_manifest(type, title, state.as_hash()));
}

int run_resource(Invocation& invocation) {
  engine::claim_stop_signals();
  NodeContext context(invocation.settings);
  if (invocation.has("types")) {
    print_line(join(context.resource_type_names(), "\n"));
    return 0;
  }
  const std::vector<std::string>& words = invocation.words;
  if (words.empty()) throw invocation.usage_error("name a resource type");
  LocalRun local(context);
  engine::Run& run = local.run();
  engine::ResourceType* type = run.find_type(words[0]);
  if (type == nullptr) {
    Error unknown("unknown-resource-type", "Could not find type {}", words[0]);
    throw_if_former_core_type(unknown, words[0]);
    throw unknown.suggest(words[0], context.resource_type_names());
  }

  const std::vector<std::string> parameters = invocation.values("param");
  if (words.size() > 2) {
    const RunTurn turn = RunTurn::wait(invocation.settings);
    const bool succeeded = change_resource(run, declaration_from(invocation));
    print_states(invocation, read_changed_state(*run.find(words[0], words[1]), *type, parameters));
    return finish(!succeeded && invocation.has("fail") ? 1 : 0);
  }
  run.load({});
  if (words.size() == 1 && type->schema().name == "file")
    throw invocation.usage_error("files cannot be listed: name one");
  print_states(invocation, words.size() == 1 ? read_states(*type, parameters)
                                             : read_state(run.create(declaration_from(invocation)), parameters));
  return finish(0);
}

}  // namespace

constexpr Command kResourceCommand{
    .name = "resource",
    .summary = "Show this machine's resources as Puppet code, or change one",
    .usage = "resource TYPE [TITLE [ATTRIBUTE=VALUE...]] [--to_yaml]\nresource --types",
    .example = "resource user root\nresource service ssh ensure=running enable=true",
    .flags = kResourceFlags,
    .run = run_resource,
    .notices_to_stdout = true,
};

}  // namespace bunraku::cli
