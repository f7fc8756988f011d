#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/function.h"
#include "compiler/loading/code_origin.h"
#include "compiler/loading/plugin_index.h"
#include "support/string_map.h"

namespace bunraku {

class Loader;
namespace ast {
struct FunctionDefinition;
}

/// Finds functions: built in, in a manifest, in the environment, or in a module. Names are canonical.
class FunctionLoader {
 public:
  explicit FunctionLoader(Loader& loader) : loader_(loader) {}

  /// For one that stands in a manifest. Throws Error if the name is taken.
  void define(const ast::FunctionDefinition& definition);
  const Function* find(std::string_view name);
  /// Names that a misspelt `name` might have meant.
  std::vector<std::string> names_near(std::string_view name);

  /// Forgets what each name stands for, and the functions given to `define`. Those in files of their own stay loaded.
  void forget_names();
  /// Drops those too. Call it only before a name is resolved, or just before `forget_names`.
  void unload() { loaded_.clear(); }

 private:
  std::unique_ptr<Function> load(std::string_view name);
  /// From the directory of an environment or a module, in which the function's file is called `inner`.
  std::unique_ptr<Function> load_from(const std::string& directory, std::string_view name, std::string_view inner);
  std::unique_ptr<Function> load_global_from_modules(std::string_view name);
  std::unique_ptr<Function> load_ruby(std::string_view name, const std::string& path, bool legacy);
  CodeOrigin& add_origin(std::string_view name, const std::string& path);
  const PluginIndex& global_index();

  Loader& loader_;
  StringMap<const Function*> functions_;  ///< Null for a name that was sought in vain.
  std::vector<std::unique_ptr<Function>> defined_;
  StringMap<std::unique_ptr<Function>> loaded_;  ///< What `load` gave for each name.
  StringMap<CodeOrigin> origins_;                ///< Of those.
  std::optional<PluginIndex> global_index_;
};

}  // namespace bunraku
