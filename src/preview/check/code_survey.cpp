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

/// With a star for each part that is computed, and without what follows a dot.
std::string glob_for(const ast::Interpolation& string) {
  std::string glob;
  for (const ast::Node* part : string.parts) {
    const Value* piece = ast::literal_string(*part);
    glob += piece != nullptr ? piece->as_string() : "*";
  }
  return canonical_name(std::string_view(glob).substr(0, glob.find('.')));
}

/// "role::${name}" may be given to `include` or `lookup` later, by way of a variable or a function.
bool looks_like_name(std::string_view glob) {
  return contains(glob, "::") && std::ranges::any_of(glob, is_word) &&
         std::ranges::all_of(glob, [](char c) { return is_word(c) || c == ':' || c == '*'; });
}

void note_key_argument(const ast::Node& argument, Survey& survey) {
  check_stack();
  if (const Value* text = ast::literal_string(argument)) {
    survey.name_key(text->as_string());
  } else if (const auto* built = argument.get_if<ast::Interpolation>()) {
    survey.key_globs.insert(glob_for(*built));
  } else if (const auto* options = argument.get_if<ast::HashLiteral>()) {
    for (const ast::Entry& entry : options->entries) {
      if (const Value* key = ast::literal_string(*entry.key); key != nullptr && *key == "name")
        note_key_argument(*entry.value, survey);
    }
  } else if (argument.kind == ast::NodeKind::ArrayLiteral || argument.kind == ast::NodeKind::Selector) {
    ast::each_child(argument, [&](const ast::Node& child) { note_key_argument(child, survey); });
  }
}

void note_mentions(const ast::Node& node, Survey& survey) {
  check_stack();
  if (const Value* text = ast::literal_string(node)) survey.skim_string(text->as_string());
  if (const auto* built = node.get_if<ast::Interpolation>()) {
    if (std::string glob = glob_for(*built); looks_like_name(glob)) survey.mention_globs.insert(std::move(glob));
  }
  if (const auto* definition = node.get_if<ast::ClassDefinition>()) survey.mention(definition->parent);
  if (const auto* call = node.get_if<ast::Call>(); call != nullptr && is_lookup_function(call->name)) {
    const ast::Node* first =
        call->receiver != nullptr || call->arguments.empty() ? call->receiver : call->arguments.front();
    if (first != nullptr) note_key_argument(*first, survey);
  }
  ast::each_child(node, [&](const ast::Node& child) { note_mentions(child, survey); });
}

void note_mentions(const ast::Program& program, Survey& survey) {
  for (const ast::Parameter& parameter : program.parameters) {
    if (parameter.default_value != nullptr) note_mentions(*parameter.default_value, survey);
  }
  note_mentions(*program.body, survey);
}

/// What only the main manifest can do: choose a node's role, and set the variables that a hierarchy sees.
void note_main_code(const ast::Node& node, Survey& survey) {
  check_stack();
  if (const auto* assignment = node.get_if<ast::Assignment>()) {
    const auto note = [&](const ast::Node& target) {
      if (const auto* variable = target.get_if<ast::Variable>())
        survey.main_variables.insert(variable->last_part.str());
    };
    note(*assignment->target);
    ast::each_child(*assignment->target, note);
  } else if (const auto* call = node.get_if<ast::Call>()) {
    for (const ast::Node* argument : call->arguments) {
      if (const Value* text = ast::literal_string(*argument))
        survey.main_arguments.insert(canonical_name(text->as_string()));
    }
  } else if (const auto* definition = node.get_if<ast::NodeDefinition>()) {
    const auto hosts =
        strings_of(definition->hosts, [](const ast::Node* host) { return host_name(host->as<ast::Literal>().value); });
    if (!contains(hosts, "default")) survey.node_definitions.push_back(hosts);
  }
  ast::each_child(node, [&](const ast::Node& child) { note_main_code(child, survey); });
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

void note_definitions(const ast::Program& program, Survey& survey) {
  for (const ast::Node* node : program.definitions) {
    if (const auto* named = node->get_if<ast::NamedDefinition>())
      survey.definitions.emplace(canonical_name(named->name), node->kind);
    if (const auto* alias = node->get_if<ast::TypeAlias>()) survey.definitions.emplace(alias->key.str(), node->kind);
  }
}

const ast::Program& parse_once(Loader& loader, const std::string& path) {
  return path.ends_with(".epp") ? loader.code().epp_file(path) : loader.code().manifest(path);
}

/// Ruby names a key or a class only in a string, and only if it calls on Puppet.
void skim_ruby(const std::string& path, Survey& survey) {
  const auto text = empty_on_error<std::string>([&] { return read_file(path); });
  for (const std::string_view sign : {"call_function", "function_", "lookup(", "hiera", ".yaml", ".json"}) {
    if (contains(text, sign)) return survey.skim(text, true);
  }
}

void survey_code_file(Loader& loader, const std::string& path, const Site& site, Survey& survey) {
  if (is_ruby_source(path)) return skim_ruby(path, survey);
  if (path.ends_with(".json")) {
    read_json_file(path);
    return;
  }
  const ast::Program& program = parse_once(loader, path);
  note_mentions(program, survey);
  note_definitions(program, survey);
  if (!site.wrote(path)) return;
  survey.programs.push_back(&program);
  note_classes(program, survey);
  if (!loader.environment().settings().boolean("include_legacy_facts")) warn_of_legacy_facts(*program.body);
}

}  // namespace

bool is_ruby_source(std::string_view path) { return path.ends_with(".erb") || path.ends_with(".rb"); }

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

void survey_code(Loader& loader, const std::vector<std::string>& files, const Site& site, Survey& survey,
                 Findings& findings) {
  WarningTrap trap(site);
  findings.file_count += files.size();
  for (const std::string& path : files) {
    if (!findings.attempt([&] { survey_code_file(loader, path, site, survey); }))
      survey.skim(empty_on_error<std::string>([&] { return read_file(path); }), false);
  }
  // This finds a node or a class that two files define.
  survey.has_main = findings.attempt([&] { loader.definitions().load_main(); });
  for (const ast::Node* body : loader.definitions().main().bodies) note_main_code(*body, survey);
  for (const Error& warning : trap.warnings) findings.add(Severity::Warning, warning);
}

void survey_installed_modules(Loader& loader, const Site& site, Survey& survey) {
  const auto survey_file = [&](const std::string& path) {
    const std::string text = read_file(path);
    if (!contains(text, "lookup") && !contains(text, "hiera") && !contains(text, "alias(")) return;
    if (path.ends_with(".pp") || path.ends_with(".epp")) return note_mentions(parse_once(loader, path), survey);
    survey.skim(text, true);
  };
  for (const Module* module :
       empty_on_error<std::vector<const Module*>>([&] { return loader.environment().modules(); })) {
    if (contains(site.modules(), module->path())) continue;
    for (const char* directory :
         {"manifests", "functions", "templates", "data", "lib/puppet/functions", "lib/puppet/parser"}) {
      for (const std::string& path :
           files_ending(join_path(module->path(), directory), {".pp", ".epp", ".erb", ".rb", ".yaml"}))
        succeeds([&] { survey_file(path); });
    }
  }
}

}  // namespace bunraku::preview
