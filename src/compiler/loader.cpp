#include "compiler/loader.h"

#include "catalog/former_types.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/code_origin.h"
#include "compiler/loading/definition_loader.h"
#include "compiler/loading/function_loader.h"
#include "compiler/loading/type_loader.h"
#include "environment/environment.h"
#include "hiera/lookup.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "syntax/type_expression.h"

namespace bunraku {
namespace {

/// The commonest reason for a name that is not found is a module that is not installed.
void note_missing_module(Error& error, const Environment& environment, std::string_view name) {
  const std::string_view module = name.substr(0, name.find("::"));
  if (environment.find_module(module) != nullptr) return;
  for (const std::string& directory : environment.module_path()) {
    const std::string metadata = fmt::format("{}/{}/metadata.json", directory, module);
    if (!is_file(metadata)) continue;
    error.note(fmt::format(
        "the module is ignored unless {} is JSON with source, author, version, license and dependencies", metadata));
    return;
  }
  error.note(
      fmt::format("there is no module '{}' on the module path ({})", module, join(environment.module_path(), ":")));
}

}  // namespace

std::string canonical_name(std::string_view name) { return ascii_lower(without_prefix(name, "::")); }

Loader::Loader(const Environment& environment, RubyHost& ruby, MainManifest main)
    : environment_(environment),
      ruby_(ruby),
      hiera_cache_(std::make_unique<hiera::Cache>()),
      code_(std::make_unique<CodeCache>(environment)),
      definitions_(std::make_unique<DefinitionLoader>(*this, std::move(main))),
      functions_(std::make_unique<FunctionLoader>(*this)),
      types_(std::make_unique<TypeLoader>(*this)) {}

Loader::~Loader() = default;

void Loader::forget_resolved_names() {
  if (definitions_->in_compile()) throw Error("compile-under-way", "a compile cannot start inside another");
  ++generation_;
  functions_->forget_names();
  types_->forget_names();
}

void Loader::forget_names() {
  forget_resolved_names();
  code_->forget_names();
  definitions_->forget_modules();
}

void Loader::set_main(MainManifest main) {
  forget_resolved_names();
  for (const std::string& name : std::exchange(main_names_, {})) unload_code_that_mentions(name);
  types_->forget_definitions();
  definitions_ = std::make_unique<DefinitionLoader>(*this, std::move(main));
  code_->forget_main();
}

void Loader::note_main_name(std::string name) { unload_code_that_mentions(main_names_.emplace_back(std::move(name))); }

/// A loaded alias or signature keeps the meaning that each of its types had, and a main manifest can change that.
void Loader::unload_code_that_mentions(const std::string& name) {
  if (!mentioned_types_.contains(name)) return;
  mentioned_types_.clear();
  functions_->unload();
  types_->unload();
}

const Definition* Loader::find_class(std::string_view name) {
  return definitions_->find(Definition::Sort::Class, canonical_name(name));
}

const ResourceSpec* Loader::find_resource_type(std::string_view name) {
  return types_->find_resource_type(canonical_name(name));
}

const Function* Loader::find_function(std::string_view name) {
  const Function* function = functions_->find(canonical_name(name));
  // The file of a 3.x function may have capitals in its name.
  return function != nullptr ? function : functions_->find(without_prefix(name, "::"));
}

TypeRef Loader::find_type(std::string_view name) {
  // Loading the main manifest may clear the set.
  definitions_->load_main();
  if (mentioner_ != nullptr) mentioner_->add_mention(name);
  return types_->find(*mentioned_types_.insert(canonical_name(name)).first);
}

TypeRef Loader::parse(std::string_view text) { return parse_type(text, this); }

const Definition& Loader::require_class(std::string_view name) {
  if (const Definition* definition = find_class(name)) return *definition;
  const std::string wanted = canonical_name(name);
  Error error("unknown-class", "Could not find class {}", wanted);
  if (definitions_->find(Definition::Sort::DefinedType, wanted) != nullptr) {
    throw error.note(fmt::format("it is a defined type: declare it as {} {{ 'title': }}", wanted));
  }
  note_missing_module(error, environment_, wanted);
  throw error.suggest(wanted, definitions_->names_near(wanted));
}

const ResourceSpec& Loader::require_resource_type(std::string_view name) {
  if (const ResourceSpec* spec = find_resource_type(name)) return *spec;
  const std::string wanted = canonical_name(name);
  Error error("unknown-resource-type", "Unknown resource type: '{}'", wanted);
  throw_if_former_core_type(error, wanted);
  if (find_class(wanted) != nullptr) throw error.note(fmt::format("it is a class: write `include {}`", wanted));
  if (contains(wanted, "::")) note_missing_module(error, environment_, wanted);
  throw error.suggest(wanted, types_->resource_names_near(wanted));
}

const Function& Loader::require_function(std::string_view name) {
  if (const Function* function = find_function(name)) return *function;
  const std::string wanted = canonical_name(name);
  Error error(errors::kUnknownFunction, "Unknown function: '{}'", name);
  if (contains(wanted, "::")) note_missing_module(error, environment_, wanted);
  throw error.suggest(wanted, functions_->names_near(wanted));
}

}  // namespace bunraku
