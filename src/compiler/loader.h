#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/definition.h"
#include "support/non_copyable.h"
#include "support/scoped_value.h"
#include "support/string_map.h"
#include "value/type.h"

namespace bunraku {

class CodeCache;
class CodeOrigin;
class DefinitionLoader;
class Environment;
class Function;
class FunctionLoader;
class RubyHost;
class TypeLoader;
namespace hiera {
class Cache;
}

/// What a compile evaluates first.
struct MainManifest {
  enum class Source : uint8_t { Environment, Code, None };

  static MainManifest of(std::string code) { return {Source::Code, std::move(code)}; }
  static MainManifest none() { return {Source::None, {}}; }

  Source source = Source::Environment;
  std::string code;
  /// More manifests, which follow those of any source.
  std::vector<std::string> files;
  /// False has a compile pass over the node definitions, as if there were none.
  bool matches_nodes = true;
};

/// The code of one environment: found by name, parsed on first use, and kept for any number of compiles.
/// What it returns lasts until `set_main`. The `find_` functions give null where there is nothing of that name, and
/// throw Error for code that has an error. Names may be in any case, and may start with `::`.
class Loader final : public TypeResolver, private NonCopyable {
 public:
  /// Both must outlive it.
  Loader(const Environment& environment, RubyHost& ruby, MainManifest main = {});
  ~Loader() override;

  /// Replaces the main manifest, and frees the old one with all that it defined. The modules' code stays parsed and
  /// their Ruby stays loaded, but every name is resolved afresh. Throws Error while a Compiler uses this Loader.
  void set_main(MainManifest main);
  /// Has every name resolved afresh, so that the next compile neither sees what an earlier one loaded nor leaves any of
  /// its own inputs untold. All code stays parsed and loaded. Throws Error while a Compiler uses this Loader.
  void forget_names();
  /// Changes whenever names are forgotten.
  uint64_t generation() const { return generation_; }
  /// Takes the name of each definition in the main manifest, before any name is resolved.
  void note_main_name(std::string name);

  const Environment& environment() const { return environment_; }
  RubyHost& ruby() const { return ruby_; }
  hiera::Cache& hiera_cache() const { return *hiera_cache_; }
  CodeCache& code() const { return *code_; }
  DefinitionLoader& definitions() const { return *definitions_; }
  FunctionLoader& functions() const { return *functions_; }
  TypeLoader& types() const { return *types_; }

  const Definition* find_class(std::string_view name);
  const ResourceSpec* find_resource_type(std::string_view name);
  const Function* find_function(std::string_view name);
  /// An alias, Object type or resource type.
  TypeRef find_type(std::string_view name) override;
  TypeRef parse(std::string_view text) override;
  /// While the result lives, `origin` is told of each type that is sought.
  ScopedValue<CodeOrigin*> mention_in(CodeOrigin& origin) { return {mentioner_, &origin}; }

  // The same, but throwing an Error that suggests the nearest name.
  const Definition& require_class(std::string_view name);
  const ResourceSpec& require_resource_type(std::string_view name);
  const Function& require_function(std::string_view name);

 private:
  void forget_resolved_names();
  void unload_code_that_mentions(const std::string& name);

  const Environment& environment_;
  RubyHost& ruby_;
  std::unique_ptr<hiera::Cache> hiera_cache_;
  std::unique_ptr<CodeCache> code_;
  std::unique_ptr<DefinitionLoader> definitions_;
  std::unique_ptr<FunctionLoader> functions_;
  std::unique_ptr<TypeLoader> types_;
  uint64_t generation_ = 1;
  CodeOrigin* mentioner_ = nullptr;
  std::vector<std::string> main_names_;
  StringSet mentioned_types_;  ///< The names that `find_type` was asked for, as by aliases and functions' signatures.
};

/// In lower case, without a leading `::`.
std::string canonical_name(std::string_view name);

}  // namespace bunraku
