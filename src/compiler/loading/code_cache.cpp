#include "compiler/loading/code_cache.h"

#include "environment/environment.h"
#include "support/error.h"
#include "support/input_log.h"
#include "support/ranges.h"

namespace bunraku {

ast::ParseOptions parse_options_for(const Environment& environment) {
  return {.strict = ast::strictness_named(environment.settings().string("strict")),
          .module_path = environment.module_path(),
          .main_manifest = environment.manifest()};
}

const ast::ParseOptions& CodeCache::options() {
  if (!options_) options_ = parse_options_for(environment_);
  return *options_;
}

const ast::Program& CodeCache::manifest(const std::string& path) {
  const InputLog::Passing passing;
  InputLog::note(Input::Contents, path);
  return find_or_make(manifests_, path, [&] { return ast::parse_file(path, options()); });
}

const ast::Program& CodeCache::parse_code(std::string code) {
  try {
    main_sources_.push_back(main_programs_.emplace_back(ast::parse_string(std::move(code), "", options())).file);
    return main_programs_.back();
  } catch (const Error& error) {
    if (error.location().known() && error.location().path().empty()) main_sources_.push_back(error.location().file);
    throw;
  }
}

void CodeCache::forget_names() {
  template_paths_.clear();
  for (const Function** slot : std::exchange(function_slots_, {})) *slot = nullptr;
  for (const Value** slot : std::exchange(constant_slots_, {})) *slot = nullptr;
  constants_.clear();
}

void CodeCache::forget_main() {
  forget_names();
  main_programs_.clear();
  for (const uint32_t file : std::exchange(main_sources_, {})) release_source(file);
}

const ast::Program& CodeCache::epp_file(const std::string& path) {
  const InputLog::Passing passing;
  InputLog::note(Input::Contents, path);
  return find_or_make(epp_files_, path, [&] { return ast::parse_epp_file(path, options()); });
}

const ast::Program& CodeCache::epp_text(std::string_view text) {
  return find_or_make(epp_texts_, text,
                      [&] { return ast::parse_epp_string(std::string(text), "inlined-epp-text", options()); });
}

const std::string* CodeCache::module_template(std::string_view name) {
  if (const auto known = template_paths_.find(name); known != template_paths_.end()) return &known->second;
  const InputLog::Passing passing;
  std::optional<std::string> path = environment_.find_template(name);
  return path ? &template_paths_.emplace(name, std::move(*path)).first->second : nullptr;
}

const ast::Node& only_definition(const ast::Program& program, ast::NodeKind kind, std::string_view name) {
  const ast::Nodes statements = program.body->as<ast::Block>().statements;
  for (const ast::Node* statement : statements) {
    if (statement->kind == kind && statement == statements.front()) continue;
    throw Error("stray-code", "this file may hold nothing but the definition of '{}'", name).at(statement->location);
  }
  if (statements.empty())
    throw Error("definition-missing", "this file should define '{}', but is empty", name).at({program.file, 0});
  return *statements.front();
}

}  // namespace bunraku
