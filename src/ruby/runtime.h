#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ruby/plugin/interface.h"
#include "support/non_copyable.h"
#include "value/value.h"

/// The layer below vm.h, which works on Ruby's own handles.
namespace bunraku::ruby {

/// Loads the plugin and boots Ruby the first time. Throws Error if it cannot.
const RubyPlugin& plugin();

/// A handle that the collector is sure to see for as long as this local variable lives.
class Pinned : NonCopyable {
 public:
  explicit Pinned(RubyHandle handle) : handle_(handle) {}
  // Without a last use, the compiler may give the slot to something else.
  ~Pinned() { asm volatile("" : : "m"(handle_)); }
  operator RubyHandle() const { return handle_; }

 private:
  RubyHandle handle_;
};

/// Keeps an object from the collector until `release_root` is given the slot.
size_t add_root(RubyHandle handle);
void release_root(size_t slot);

/// A Bunraku::Handle that keeps `value` alive, and the way back.
RubyHandle wrap_native(Value value);
Value unwrap_native(RubyHandle native);

RubyHandle intern(std::string_view name);
RubyHandle new_string(std::string_view text);
/// Valid until Ruby next runs.
std::string_view string_bytes(RubyHandle string);
/// The same for an argument of a raw callback. Throws Error unless it is a string.
std::string_view string_argument(std::span<const RubyHandle> arguments, size_t position);
/// The elements of an array, or the keys and values of a hash in turn. The container keeps them alive.
std::vector<RubyHandle> parts_of(RubyHandle container);
/// A class or module, which is looked up once.
RubyHandle find_constant(std::string_view path);

/// Like `define_callback` of vm.h, for one that is called too often, or with too much, to convert every argument.
using RawCallback = std::function<RubyHandle(std::span<const RubyHandle> arguments)>;
void define_raw_callback(std::string_view name, RawCallback callback);

/// The result in `outcome`. Throws if there is none.
RubyHandle settle(RubyOutcome outcome);
RubyHandle invoke(RubyHandle receiver, std::string_view method, std::initializer_list<RubyHandle> arguments = {});

}  // namespace bunraku::ruby
