#include <algorithm>

#include "compiler/loading/code_cache.h"
#include "compiler/loading/definition_loader.h"
#include "environment/legacy_facts.h"
#include "preview/check/survey.h"
#include "support/files.h"
#include "support/log.h"
#include "support/stack_guard.h"
#include "support/text.h"
#include "syntax/walk.h"
#include "value/json.h"

namespace bunraku::preview {
namespace {

bool is_lookup_function(std::string_view name) {
  name = without_prefix(name, "::");
  return name == "lookup" || name == "hiera" || name == "hiera_array" || name == "hiera_hash" ||
         name == "hiera_include";
}

void note_key_argument(const ast::Node& argument, Survey& survey) {
  check_stack();
  if (const Value* text = ast::literal_string(argument)) {
    survey.name_key(text->as_string());
  } else if (const auto* built = argument.get_if<ast::Interpolation>()) {
    std::string glob;
    for (const ast::Node* part : built->parts) {
      const Value* piece = ast::literal_string(*part);
      glob += piece != nullptr ? piece->as_string() : "*";
    }
    survey.key_globs.push_back(glob.substr(0, glob.find('.')));
  } else if (const auto* list = argument.get_if<ast::ArrayLiteral>()) {
    for (const ast::Node* item : list->items) note_key_argument(*item, survey);
  } else if (const auto* options = argument.get_if<ast::HashLiteral>()) {
    for (const ast::Entry& entry : options->entries) {
      if (const Value* key = ast::literal_string(*entry.key); key != nullptr && *key == "name")
        note_key_argument(*entry.value, survey);
    }
  }
}

void note_mentions(const ast::Node& node, Survey& survey) {
  check_stack();
  if (const Value* text = ast::literal_string(node)) survey.mention(text->as_string());
  if (const auto* definition = node.get_if<ast::ClassDefinition>()) survey.mention(definition->parent);
  if (const auto* call = node.get_if<ast::Call>(); call != nullptr && is_lookup_function(call->name)) {
    const ast::Node* first =
        call->receiver != nullptr || call->arguments.empty() ? call->receiver : call->arguments.front();
    if (first != nullptr) note_key_argument(*first, survey);
  }
  ast::each_child(node, [&](const ast::Node& child) { note_mentions(child, survey); });
}

/// The fact that a call of `fact`, `getvar`, `dig` or `get` spells out.
std::string_view fact_dug_by(const ast::Call& call) {
  std::vector<const ast::Node*> given(call.arguments.begin(), call.arguments.end());
  if (call.receiver != nullptr) given.insert(given.begin(), call.receiver);
  const auto* variable = given.size() > 1 ? given[0]->get_if<ast::Variable>() : nullptr;
  const bool on_facts =
      (call.name == "dig" || call.name == "get") && variable != nullptr && variable->last_part == "facts";
  const Value* key = given.empty() ? nullptr : ast::literal_string(*given[on_facts ? 1 : 0]);
  if (key == nullptr) return "";
  if (on_facts || call.name == "fact") return key->as_string();
  const std::string_view path = without_prefix(key->as_string(), "::");
  return call.name == "getvar" && path.starts_with("facts.") ? without_prefix(path, "facts.") : "";
}

/// A compile cannot tell these from any other search for what may be absent.
void warn_of_legacy_facts(const ast::Node& node) {
  check_stack();
  const auto* call = node.get_if<ast::Call>();
  const std::string_view fact = call != nullptr ? fact_dug_by(*call) : "";
  if (const auto replacement = legacy_fact_replacement(fact, FactSyntax::Manifest)) {
    log::warning(
        fmt::format("'{}' is a legacy fact, which nodes of this profile do not send: see {}", fact, *replacement),
        node.location);
  }
  ast::each_child(node, [](const ast::Node& child) { warn_of_legacy_facts(child); });
}

void note_classes(const ast::Program& program, Survey& survey) {
  for (const ast::Node* node : program.definitions) {
    const auto* definition = node->get_if<ast::ClassDefinition>();
    if (definition == nullptr) continue;
    const std::string name = canonical_name(definition->name);
    survey.classes.push_back({name, node->location});
    for (const ast::Parameter& parameter : definition->parameters)
      survey.parameters.push_back(fmt::format("{}::{}", name, parameter.name));
  }
}

std::vector<std::string> code_files(const Environment& environment, const Site& site) {
  std::vector<std::string> files = environment.manifest_files();
  const auto add = [&](const std::string& directory, std::initializer_list<std::string_view> suffixes) {
    for (std::string& file : files_ending(directory, suffixes)) files.push_back(std::move(file));
  };
  const auto add_plugins = [&](const std::string& directory) {
    add(directory + "/functions", {".pp"});
    add(directory + "/types", {".pp"});
    add(directory + "/templates", {".epp", ".erb"});
    add(directory + "/lib", {".rb"});
  };
  add_plugins(environment.directory());
  for (const std::string& module : site.modules()) {
    add(module + "/manifests", {".pp"});
    add_plugins(module);
    if (path_exists(module + "/metadata.json")) files.push_back(module + "/metadata.json");
  }
  return files;
}

void survey_code_file(const std::string& path, const ast::ParseOptions& options, const Settings& settings,
                      const Site& site, Survey& survey) {
  if (path.ends_with(".erb") || path.ends_with(".rb")) {
    survey.ruby_files.push_back(path);
  } else if (path.ends_with(".json")) {
    read_json_file(path);
  } else {
    const ast::Program program =
        path.ends_with(".epp") ? ast::parse_epp_file(path, options) : ast::parse_file(path, options);
    note_mentions(*program.body, survey);
    if (!site.wrote(path)) return;
    note_classes(program, survey);
    if (!settings.boolean("include_legacy_facts")) warn_of_legacy_facts(*program.body);
  }
}

}  // namespace

void Survey::mention(std::string_view text) {
  if (!text.empty() && std::ranges::all_of(text, [](char c) { return is_word(c) || c == ':'; }))
    mentions.insert(canonical_name(text));
}

void Survey::name_key(std::string_view key) {
  named_keys.emplace(key);
  named_keys.emplace(key.substr(0, key.find('.')));
}

void survey_code(LoadedEnvironment& code, const Site& site, Survey& survey, Findings& findings) {
  const ast::ParseOptions options = parse_options_for(code.environment());
  WarningTrap trap(site);
  for (const std::string& path : code_files(code.environment(), site)) {
    ++findings.file_count;
    findings.attempt([&] { survey_code_file(path, options, code.environment().settings(), site, survey); });
  }
  // This finds a node or a class that two files define.
  findings.attempt([&] { code.loader().definitions().load_main(); });
  for (const Error& warning : trap.warnings) findings.add(Severity::Warning, warning);
}

}  // namespace bunraku::preview
