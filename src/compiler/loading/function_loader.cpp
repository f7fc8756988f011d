#include "compiler/loading/function_loader.h"

#include "compiler/evaluation/closure.h"
#include "compiler/functions/builtins.h"
#include "compiler/loader.h"
#include "compiler/loading/code_cache.h"
#include "compiler/loading/definition_loader.h"
#include "compiler/ruby_host.h"
#include "environment/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku {
namespace {

constexpr std::string_view kModernDirectory = "lib/puppet/functions";
constexpr std::string_view kLegacyDirectory = "lib/puppet/parser/functions";

class BuiltinFunction final : public Function {
 public:
  BuiltinFunction(std::span<const Builtin> overloads, TypeResolver& types) : overloads_(overloads) {
    for (const Builtin& overload : overloads) signatures_.push_back(Signature::parse(overload.signature, types));
  }

  Value call(Call& call) const override { return overloads_[choose_overload(signatures_, call)].body(call); }

 private:
  std::span<const Builtin> overloads_;
  std::vector<Signature> signatures_;
};

}  // namespace

void FunctionLoader::define(const ast::FunctionDefinition& definition) {
  const Function*& function = functions_[canonical_name(definition.name)];
  if (function != nullptr) {
    throw Error("already-defined", "the function '{}' is already defined", definition.name).at(definition.location);
  }
  function = defined_.emplace_back(make_puppet_function(definition, loader_)).get();
}

void FunctionLoader::forget_names() {
  functions_.clear();
  defined_.clear();
}

const Function* FunctionLoader::find(std::string_view name) {
  loader_.definitions().load_main();
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  auto& loaded = find_or_make(loaded_, name, [&] { return load(name); });
  // Any Ruby file may define more 3.x functions, so a miss is not final.
  if (!loaded) loaded = loader_.ruby().find_legacy_function(name);
  if (!loaded) return nullptr;
  if (CodeOrigin* origin = find_value(origins_, name)) origin->note_use();
  return functions_.emplace(name, loaded.get()).first->second;
}

std::unique_ptr<Function> FunctionLoader::load_ruby(std::string_view name, const std::string& path, bool legacy) {
  const auto mentions = loader_.mention_in(add_origin(name, path));
  return legacy ? loader_.ruby().load_legacy_function(name, path) : loader_.ruby().load_function(name, path);
}

CodeOrigin& FunctionLoader::add_origin(std::string_view name, const std::string& path) {
  return origins_.try_emplace(std::string(name), loader_, path).first->second;
}

std::unique_ptr<Function> FunctionLoader::load(std::string_view name) {
  const Environment& environment = loader_.environment();
  // Puppet has this function only from PuppetDB's package, so specs define their own.
  const bool left_to_specs = environment.under_test() && name == "puppetdb_query";
  if (const auto overloads = find_builtin(name); !overloads.empty() && !left_to_specs)
    return std::make_unique<BuiltinFunction>(overloads, loader_);
  if (!environment.directory().empty()) {
    if (auto function = load_from(environment.directory(), name, name)) return function;
  }
  // The deferred functions of a catalog from elsewhere came with its plugins.
  if (environment.is_remote()) {
    const std::string path = path_for_name(environment.settings().string("libdir") + "/puppet/functions", name, ".rb");
    if (is_file(path)) return load_ruby(name, path, false);
  }
  const size_t separator = name.find("::");
  if (separator == std::string_view::npos) return load_global_from_modules(name);
  const Module* module = environment.find_module(name.substr(0, separator));
  return module != nullptr ? load_from(module->path(), name, name.substr(separator + 2)) : nullptr;
}

std::unique_ptr<Function> FunctionLoader::load_from(const std::string& directory, std::string_view name,
                                                    std::string_view inner) {
  if (const std::string path = path_for_name(join_path(directory, kModernDirectory), name, ".rb"); is_file(path)) {
    return load_ruby(name, path, false);
  }
  if (const std::string path = path_for_name(join_path(directory, "functions"), inner, ".pp"); is_file(path)) {
    const auto& definition = only_definition(loader_.code().manifest(path), ast::NodeKind::FunctionDefinition, name)
                                 .as<ast::FunctionDefinition>();
    if (canonical_name(definition.name) != name) {
      throw Error("wrong-name", "this file should define '{}', not '{}'", name, definition.name)
          .at(definition.location);
    }
    add_origin(name, path);
    return make_puppet_function(definition, loader_);
  }
  const std::string path = path_for_name(join_path(directory, kLegacyDirectory), name, ".rb");
  return !contains(name, "::") && is_file(path) ? load_ruby(name, path, true) : nullptr;
}

const PluginIndex& FunctionLoader::global_index() {
  if (!global_index_) {
    std::vector<std::string> directories;
    for (const Module* module : loader_.environment().modules()) {
      // Most of a site's own modules have no Ruby.
      if (!is_directory(join_path(module->path(), "lib"))) continue;
      directories.push_back(join_path(module->path(), kModernDirectory));
      directories.push_back(join_path(module->path(), kLegacyDirectory));
    }
    global_index_.emplace(directories);
  }
  return *global_index_;
}

std::unique_ptr<Function> FunctionLoader::load_global_from_modules(std::string_view name) {
  if (const PluginIndex::File* file = global_index().find(name))
    return load_ruby(name, file->path, file->rank % 2 == 1);
  // The old API is also served from directories that are not modules: vendored ones, and those with a hyphen in the
  // name.
  for (const std::string& library : loader_.environment().library_directories()) {
    const std::string path = path_for_name(join_path(library, "puppet/parser/functions"), name, ".rb");
    if (is_file(path)) return load_ruby(name, path, true);
  }
  return nullptr;
}

std::vector<std::string> FunctionLoader::names_near(std::string_view name) {
  std::vector<std::string> all = builtin_names();
  for (std::string& global : global_index().names()) all.push_back(std::move(global));
  for (const auto& [known, function] : functions_) {
    if (function != nullptr) all.push_back(known);
  }
  if (const Module* module = loader_.environment().find_module(name.substr(0, name.find("::")))) {
    list_names_below(join_path(module->path(), "functions"), ".pp", module->name() + "::", all);
    list_names_below(join_path(module->path(), kModernDirectory), ".rb", "", all);
  }
  return all;
}

}  // namespace bunraku
