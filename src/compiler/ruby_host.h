#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "catalog/schema.h"
#include "compiler/function.h"
#include "value/type.h"

namespace bunraku {

/// What the compiler needs from module Ruby. The Loader has found each file; it asks once and keeps the answer for
/// later compiles. An implementation starts Ruby on first need, and throws Error naming the Ruby file and line.
class RubyHost {
 public:
  virtual ~RubyHost() = default;

  /// From lib/puppet/functions.
  virtual std::unique_ptr<Function> load_function(std::string_view name, const std::string& path) = 0;
  /// From lib/puppet/parser/functions. The Function converts arguments and result as the 3.x API does.
  virtual std::unique_ptr<Function> load_legacy_function(std::string_view name, const std::string& path) = 0;
  /// A 3.x function that has no file of its own, but that Ruby code has defined by now; or null. Does not start Ruby.
  virtual std::unique_ptr<Function> find_legacy_function(std::string_view name) = 0;
  /// From lib/puppet/type. Null if the file does not define the type. The schema lives as long as the host.
  virtual const TypeSchema* load_resource_type(std::string_view name, const std::string& path) = 0;
  /// Whether a module's Ruby gives a type an attribute that its schema lacks. It may load the type's providers.
  virtual bool adds_attribute(std::string_view type, std::string_view name) = 0;
  /// From lib/puppet/datatypes. `name` is in lower case. `types` must outlive the result.
  virtual TypeRef load_data_type(std::string_view name, const std::string& path, TypeResolver& types) = 0;

  /// Renders one ERB template in the calling scope.
  virtual Value render_file(const Call& call, const std::string& path) = 0;
  virtual Value render_text(const Call& call, std::string_view text) = 0;

  /// These bracket each compile, and must not start Ruby. Twins of containers last from one to the other.
  virtual void begin_compile(Compiler& compiler) = 0;
  virtual void end_compile() noexcept = 0;
};

}  // namespace bunraku
