#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/definition.h"
#include "value/type.h"

namespace bunraku {

class CodeCache;
class DefinitionLoader;
class Environment;
class Function;
class FunctionLoader;
class RubyHost;
class TypeLoader;
namespace hiera {
class Cache;
}

/// The code of one environment: found by name, parsed on first use, and kept for any number of compiles.
/// What it returns lasts as long as it does. The `find_` functions give null where there is nothing of that name, and
/// throw Error for code that is faulty. Names may be in any case, and may start with `::`.
class Loader final : public TypeResolver {
 public:
  /// Both must outlive it.
  Loader(const Environment& environment, RubyHost& ruby);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader() override;

  /// Takes `code` as the main manifest in place of the environment's, as `apply -e` does. Empty code stands for none.
  /// Call it before anything is loaded.
  void set_main_code(std::string code);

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

  // The same, but throwing an Error that suggests the nearest name.
  const Definition& require_class(std::string_view name);
  const ResourceSpec& require_resource_type(std::string_view name);
  const Function& require_function(std::string_view name);

 private:
  const Environment& environment_;
  RubyHost& ruby_;
  std::unique_ptr<hiera::Cache> hiera_cache_;
  std::unique_ptr<CodeCache> code_;
  std::unique_ptr<DefinitionLoader> definitions_;
  std::unique_ptr<FunctionLoader> functions_;
  std::unique_ptr<TypeLoader> types_;
};

/// In lower case, without a leading `::`.
std::string canonical_name(std::string_view name);

}  // namespace bunraku
