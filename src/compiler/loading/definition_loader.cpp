#include "compiler/loading/definition_loader.h"

#include "catalog/schema.h"
#include "compiler/evaluation/matching.h"
#include "compiler/evaluation/parameters.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/function_loader.h"
#include "compiler/loading/plugin_index.h"
#include "compiler/loading/type_loader.h"
#include "compiler/names.h"
#include "environment/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_log.h"
#include "support/log.h"
#include "support/ranges.h"
#include "support/text.h"
#include "value/display.h"
#include "value/regexp.h"

namespace bunraku {
namespace {

std::string_view label_of(Definition::Sort sort) {
  if (sort == Definition::Sort::Node) return "node";
  return sort == Definition::Sort::Class ? "class" : "defined type";
}

/// From Puppet 8 on, the punctuation of a group such as `(?<!a)` counts in a node's name.
std::string spelt_out(std::string_view group) {
  constexpr std::string_view kSigns = "(?<>!=)";
  constexpr std::string_view kWords[] = {"lp", "qu", "lt", "gt", "ex", "eq", "rp"};
  std::string out;
  for (const char& c : group) {
    const size_t position = kSigns.find(c);
    out += position == std::string_view::npos ? std::string_view(&c, 1) : kWords[position];
  }
  return out;
}

/// The name under which Puppet puts a node with a regular expression in the catalog.
std::string pattern_node_name(const Regexp& pattern, const Settings& settings) {
  std::string name = ascii_lower(pattern.source());
  const auto spell_out = [](std::string& out, const Match& group) { out += spelt_out(group.text()); };
  if (settings.compat() >= 8) name = Regex::get(R"(\(\?[^)]*\))").replace(name, true, spell_out);
  std::erase_if(name, [](char c) { return !is_word(c) && c != '-' && c != ':' && c != '.'; });
  return "__node_regexp__" + name.erase(0, name.find_first_not_of('.'));
}

void check_parameter_names(const ast::NamedDefinition& definition) {
  for (const ast::Parameter& parameter : definition.parameters) {
    if (!is_metaparameter(parameter.name)) continue;
    if (parameter.default_value == nullptr) {
      throw Error("parameter-is-metaparameter", "${} is a metaparameter; choose another name for this parameter of {}",
                  parameter.name, definition.name)
          .at(parameter.location);
    }
    log::warning(fmt::format("${} is a metaparameter; all the resources in {} inherit its value", parameter.name,
                             definition.name),
                 parameter.location);
  }
}

Definition describe_definition(const ast::NamedDefinition& node, const std::string& module) {
  check_parameter_names(node);
  const auto* as_class = node.get_if<ast::ClassDefinition>();
  SymbolMap<bool> parameter_names;
  for (const ast::Parameter& parameter : node.parameters) parameter_names.set(parameter.name, true);
  return {.sort = as_class != nullptr ? Definition::Sort::Class : Definition::Sort::DefinedType,
          .name = Symbol(canonical_name(node.name)),
          .module = module,
          .location = node.location,
          .parameters = node.parameters,
          .bodies = {node.body},
          .parent = as_class != nullptr ? Symbol(canonical_name(as_class->parent)) : Symbol(),
          .parameter_names = std::move(parameter_names)};
}

/// Null if there is no such file.
const ast::Program* find_manifest(CodeCache& code, const std::string& path) {
  const InputLog::Passing passing;
  // Ruby that includes a class gets nothing of it to keep.
  const InputLog::ForRuby for_catalog(false);
  return code.has_manifest(path) || is_file(path) ? &code.manifest(path) : nullptr;
}

bool is_from_module(const Definition& definition) { return definition.module && !definition.module->empty(); }

}  // namespace

DefinitionLoader::DefinitionLoader(Loader& loader, MainManifest main)
    : loader_(loader), manifest_(std::move(main)), settings_{.name = names().settings} {
  by_name_.emplace("settings", &settings_);
}

void DefinitionLoader::load_main() {
  if (main_loaded_) return finish_loading("");
  // Every file is parsed before anything is defined, so that a syntax error leaves no half-loaded state.
  std::vector<const ast::Program*> programs;
  if (manifest_.source == MainManifest::Source::Code) {
    programs.push_back(&loader_.code().parse_code(manifest_.code));
  } else if (manifest_.source == MainManifest::Source::Environment) {
    for (const std::string& path : loader_.environment().manifest_files())
      programs.push_back(&loader_.code().manifest(path));
  }
  for (const std::string& path : manifest_.files) programs.push_back(&loader_.code().manifest(path));
  main_loaded_ = true;
  main_.module = "";
  for (const ast::Program* program : programs) {
    main_.bodies.push_back(program->body);
    for (const ast::Node* node : program->definitions) {
      if (const auto* alias = node->get_if<ast::TypeAlias>()) loader_.note_main_name(alias->key.str());
      if (const auto* named = node->get_if<ast::NamedDefinition>()) loader_.note_main_name(canonical_name(named->name));
    }
  }
  main_programs_ = programs;
  adopt(programs, "", "");
}

void DefinitionLoader::forget_modules() {
  std::erase_if(by_name_, [](const auto& entry) { return is_from_module(*entry.second); });
  std::erase_if(nodes_, [](const Definition* node) { return is_from_module(*node); });
  while (!definitions_.empty() && is_from_module(definitions_.back())) definitions_.pop_back();
  tried_.clear();
  std::erase_if(incomplete_, [](const auto& entry) { return !entry.first.empty(); });
  if (!main_loaded_) return;
  for (const ast::Program* program : main_programs_)
    InputLog::note_passing(Input::Contents, Location{program->file}.path());
  // Its parameters' types are to be checked again, since that loads modules' code.
  if (incomplete_.try_emplace("", Incomplete{main_programs_}).first->second.failure) return;
  for (const ast::Program* program : main_programs_) {
    for (const ast::Node* node : program->definitions) add_function_or_alias(*node);
  }
}

void DefinitionLoader::add_function_or_alias(const ast::Node& node) {
  if (const auto* function = node.get_if<ast::FunctionDefinition>()) loader_.functions().define(*function);
  if (const auto* alias = node.get_if<ast::TypeAlias>()) loader_.types().define(*alias);
}

void DefinitionLoader::adopt(const std::vector<const ast::Program*>& programs, const std::string& module,
                             const std::string& path) {
  std::optional<Error> failure;
  try {
    for (const ast::Program* program : programs) add_all(*program, module);
  } catch (const Error& error) {
    failure = error;
  }
  incomplete_[path] = {programs, std::move(failure)};
  finish_loading(path);
}

void DefinitionLoader::finish_loading(std::string_view path) {
  const auto found = incomplete_.empty() ? incomplete_.end() : incomplete_.find(path);
  if (found == incomplete_.end()) return;
  if (found->second.failure) throw Error(*found->second.failure);
  if (top_scope_ == nullptr) return;
  // Taken out meanwhile, because a type may lead back to this file.
  auto entry = incomplete_.extract(found);
  try {
    for (const ast::Program* program : entry.mapped().programs) check_parameter_types(*program);
  } catch (const Error&) {
    incomplete_.insert(std::move(entry));
    throw;
  }
}

const Definition* DefinitionLoader::find(Definition::Sort sort, std::string_view name) {
  load_main();
  // a::b::c may be in a/manifests/b/c.pp, in b.pp or in init.pp.
  for (std::string_view file_name = name; !by_name_.contains(name);) {
    load_from_module(file_name);
    const size_t separator = file_name.rfind("::");
    if (separator == std::string_view::npos) break;
    file_name = file_name.substr(0, separator);
  }
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  if (!incomplete_.empty()) finish_loading(found->second->location.path());
  return found->second->sort == sort ? found->second : nullptr;
}

void DefinitionLoader::load_from_module(std::string_view name) {
  const std::string_view module_name = name.substr(0, name.find("::"));
  const Module* module = loader_.environment().find_module(module_name);
  if (module == nullptr) return;
  // Puppet reads init.pp before any other manifest of the module, so its errors and its definitions count. A spec may
  // have put a stub in the place of its class.
  if (name != module_name && !loader_.environment().under_test()) load_from_module(module_name);
  const std::string_view inner = name == module_name ? "init" : name.substr(module_name.size() + 2);
  const std::string path = path_for_name(join_path(module->path(), "manifests"), inner, ".pp");
  if (tried_.contains(path)) return finish_loading(path);
  const ast::Program* program = find_manifest(loader_.code(), path);
  tried_.insert(path);
  if (program != nullptr) adopt({program}, module->name(), path);
}

/// Puppet rejects an invalid type even in a class that is never evaluated, and ahead of any other error in one that is.
void DefinitionLoader::check_parameter_types(const ast::Program& program) const {
  for (const ast::Node* node : program.definitions) {
    if (node->kind != ast::NodeKind::ClassDefinition && node->kind != ast::NodeKind::DefinedType) continue;
    for (const ast::Parameter& parameter : node->as<ast::NamedDefinition>().parameters) {
      if (parameter.type != nullptr) evaluate_declared_type(*parameter.type, *top_scope_);
    }
  }
}

void DefinitionLoader::add_all(const ast::Program& program, const std::string& module) {
  for (const ast::Node* node : program.definitions) {
    add_function_or_alias(*node);
    if (node->kind == ast::NodeKind::FunctionDefinition) continue;
    if (const auto* named = node->get_if<ast::NamedDefinition>()) {
      add(describe_definition(*named, module), canonical_name(named->name));
    } else if (const auto* hosts = node->get_if<ast::NodeDefinition>()) {
      add_nodes(*hosts, module);
    }
    // What is left is a type mapping, which tells Puppet's own Ruby which class stands for a type.
  }
}

void DefinitionLoader::add_nodes(const ast::NodeDefinition& node, const std::string& module) {
  for (const ast::Node* host : node.hosts) {
    const Value& name = host->as<ast::Literal>().value;
    Definition definition{
        .sort = Definition::Sort::Node, .module = module, .location = node.location, .bodies = {node.body}};
    std::string key = ascii_lower(display(name));
    definition.name = Symbol(key);
    if (const Regexp* pattern = name.get_if<Regexp>()) {
      // Puppet goes by the catalog name, and so takes /a.b/ and /a\.b/ for duplicates.
      key = pattern->literal();
      definition.name = Symbol(pattern_node_name(*pattern, loader_.environment().settings()));
      definition.pattern = name;
    }
    nodes_.push_back(&add(std::move(definition), key));
  }
}

const Definition& DefinitionLoader::add(Definition definition, const std::string& key) {
  const Definition& added = definitions_.emplace_back(std::move(definition));
  // Only a class shares its names with nodes.
  const auto clashes = [&](const Definition& earlier) {
    return earlier.sort == added.sort || earlier.sort == Definition::Sort::Class ||
           added.sort == Definition::Sort::Class;
  };
  const std::string node_key = "node " + key;
  for (const std::string& name : {key, node_key}) {
    const auto earlier = by_name_.find(name);
    if (earlier == by_name_.end() || !clashes(*earlier->second)) continue;
    throw Error("already-defined", "'{}' is already defined as a {}", key, label_of(earlier->second->sort))
        .at(added.location)
        .note("the first definition is here", earlier->second->location);
  }
  by_name_.emplace(added.sort == Definition::Sort::Node ? node_key : key, &added);
  return added;
}

DefinitionLoader::NodeMatch DefinitionLoader::find_node(std::string_view name) const {
  const std::string lower = ascii_lower(name);
  if (const auto exact = by_name_.find("node " + lower); exact != by_name_.end()) return {exact->second, {}};
  for (const Definition* node : nodes_) {
    if (node->pattern.is_undef()) continue;
    if (const auto match = node->pattern.as<Regexp>().regex().search(lower)) return {node, groups_of(*match)};
  }
  return {};
}

const Definition* DefinitionLoader::find_node_but_for_domain(std::string_view name) const {
  if (!contains(name, ".")) return find_node_in_other_domain(name);
  for (size_t dot = name.rfind('.'); dot != std::string_view::npos && dot > 0; dot = name.rfind('.', dot - 1)) {
    if (const Definition* node = find_node(name.substr(0, dot)).node) return node;
  }
  return nullptr;
}

const Definition* DefinitionLoader::find_node_in_other_domain(std::string_view name) const {
  const std::string start = ascii_lower(name.substr(0, name.find('.'))) + ".";
  const auto found =
      std::ranges::find_if(nodes_, [&](const Definition* node) { return node->name.view().starts_with(start); });
  return found != nodes_.end() ? *found : nullptr;
}

std::vector<std::string> DefinitionLoader::names_near(std::string_view name) const {
  std::vector<std::string> all = strings_of(definitions_, &Definition::name);
  for (const Module* module : loader_.environment().modules()) all.push_back(module->name());
  if (const Module* module = loader_.environment().find_module(name.substr(0, name.find("::")))) {
    list_names_below(join_path(module->path(), "manifests"), ".pp", module->name() + "::", all);
  }
  return all;
}

}  // namespace bunraku
