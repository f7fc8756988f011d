#pragma once

#include <span>
#include <string_view>

#include "support/source.h"
#include "support/symbol.h"
#include "value/type.h"

/// What the shim asks of the program, as methods of Bunraku::Native.
namespace bunraku::ruby {

/// The arguments of a callback. Modules' values reach these unchecked, so a wrong kind throws Error.
class CallbackArguments {
 public:
  explicit CallbackArguments(const Array& values) : values_(values) {}

  /// Undef beyond the last.
  const Value& operator[](size_t position) const;
  std::string_view string(size_t position) const { return expect(position, Kind::String, "a String").as_string(); }
  int64_t integer(size_t position) const { return expect(position, Kind::Integer, "an Integer").as_integer(); }
  const Array& array(size_t position) const { return expect(position, Kind::Array, "an Array").as_array(); }
  const Hash& hash(size_t position) const { return expect(position, Kind::Hash, "a Hash").as_hash(); }
  const Type& type(size_t position) const { return expect(position, Kind::Type, "a type").as<Type>(); }
  const Value& expect(size_t position, Kind kind, std::string_view label) const;

 private:
  const Array& values_;
};

struct NamedCallback {
  constexpr NamedCallback(std::string_view its_name, Value (*body)(CallbackArguments)) : name(its_name), query(body) {}
  /// Gives nil to Ruby.
  constexpr NamedCallback(std::string_view its_name, void (*body)(CallbackArguments)) : name(its_name), action(body) {}

  std::string_view name;
  Value (*query)(CallbackArguments) = nullptr;
  void (*action)(CallbackArguments) = nullptr;
};

/// The file, which may be undef, and the line; empty for an unknown location.
Value file_and_line(Location location);

void define_callbacks(std::span<const NamedCallback> callbacks);

/// Scopes, functions, resources and lookup contexts.
void define_compiler_callbacks();
/// Types and other rich values.
void define_value_callbacks();
/// Settings, filebuckets, package versions and what else the helpers in Puppet::Util stand on.
void define_helper_callbacks();

}  // namespace bunraku::ruby
