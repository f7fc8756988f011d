#pragma once

#include <string>
#include <string_view>

#include "syntax/parser.h"
#include "value/object.h"

namespace bunraku::ruby {

/// An Object type that a module defines with `Puppet::DataTypes.create_type`.
struct DataType {
  ast::Program interface;  ///< Needed until the type has been resolved.
  TypeRef type;
};

/// Runs the file, which must define the type `name`.
DataType load_data_type(std::string_view name, const std::string& path, TypeResolver& resolver);

/// A RubyMethodCaller.
Value call_ruby_method(const bunraku::Object& self, std::string_view name, std::span<const Value> arguments,
                       const MethodBlock* block);

}  // namespace bunraku::ruby
