#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "support/error.h"
#include "support/non_copyable.h"
#include "value/value.h"

/// The process's one Ruby. It boots, with `ruby/puppet.rb` loaded, on the first call that needs it; that call throws
/// an Error saying what to install if there is no Ruby. Calls nest both ways to any depth. One thread only.
///
/// Values cross as Puppet's own Ruby has them:
///
///     undef, default               nil, :default (and :undef comes back as undef)
///     Boolean ... Hash, Regexp     Ruby's own classes; a frozen container arrives deeply frozen
///     other rich values            the shim's classes, such as Puppet::Pops::Types::PSensitiveType::Sensitive
///     a Runtime value of ours      an opaque Bunraku::Handle, which comes back as the same Value
///     a ruby::Object               the Ruby object that it holds: anything else, symbols and procs included
///
/// Containers are copied, except within a call to a function or template, which gets twins of them (twins.h).
namespace bunraku::ruby {

/// A Ruby object that has no native form, kept from the garbage collector for as long as a Value holds it.
class Object : public Rich, private NonCopyable {
 public:
  static constexpr Kind kKind = Kind::Runtime;

  /// Null if `value` is anything else.
  static const Object* from(const Value& value) { return value.get_if<Object>(); }

  explicit Object(uintptr_t handle);
  ~Object() override;

  Kind kind() const override { return kKind; }
  bool equals(const Rich& other) const override;
  size_t hash_code() const override { return handle_ >> 3; }
  /// Calls `to_s`.
  std::string to_string() const override;
  std::string class_name() const override;
  uintptr_t handle() const { return handle_; }

 private:
  uintptr_t handle_;
  size_t root_;
};

/// A Ruby exception. It has no location of its own, which is left to the manifest; a note gives the innermost line of
/// module code. If it passes back into Ruby it is raised as itself.
class Exception : public Error {
 public:
  Exception(Error error, Value object) : Error(std::move(error)), object_(std::move(object)) {}
  const Value& object() const { return object_; }

 private:
  Value object_;
};

/// The class or module at a path such as "Bunraku::Types", autoloaded if need be.
Value constant(std::string_view path);

/// Calls a method, public or not. Throws Exception for what Ruby raises. Whatever a callback threw, and Ruby did not
/// rescue, is thrown again as it was.
Value call(const Value& receiver, std::string_view method, std::span<const Value> arguments);
Value call(const Value& receiver, std::string_view method, std::initializer_list<Value> arguments = {});

/// May throw anything. Ruby sees an Error as a Puppet::Error, and the rest as an exception that `rescue` lets pass.
using Callback = std::function<Value(const Array& arguments)>;

/// Lets Ruby call `Bunraku::Native.NAME(*arguments)`, replacing any callback of that name. Does not boot Ruby.
void define_callback(std::string_view name, Callback callback);

/// Whether Ruby has been needed yet.
bool booted();

}  // namespace bunraku::ruby
