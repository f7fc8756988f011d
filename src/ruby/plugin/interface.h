// The C interface between the program and the plugin that links to libruby.
//
// Ruby raises by longjmp and C++ throws by unwinding, and neither may cross the other's frames. So no function here
// raises, no host function throws, and each reports failure as a RubyOutcome.
#pragma once

// NOLINTBEGIN(modernize-*): this header is also C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A Ruby VALUE. The collector sees one that is on the machine stack or among the host's roots, and no other.
typedef uintptr_t RubyHandle;

typedef enum RubyShape {
  kRubyNil,
  kRubyTrue,
  kRubyFalse,
  kRubyInteger,  ///< One that fits 64 bits.
  kRubyFloat,
  kRubyString,  ///< In UTF-8 or ASCII.
  kRubyBytes,   ///< A string in the binary encoding.
  kRubyArray,
  kRubyHash,
  kRubySymbol,
  kRubyNative,  ///< A Bunraku::Handle.
  kRubyOther,
} RubyShape;

enum {
  kRubyInterfaceVersion = 5,
  kRubyReturned = 0,
  kRubyRaised = -1,
};

typedef struct RubyOutcome {
  RubyHandle value;  ///< The result or the exception.
  int state;         ///< kRubyReturned, kRubyRaised, or Ruby's tag for a `throw`, `break` or `return` under way.
} RubyOutcome;

typedef struct RubyProgram {
  /// Runs the callback that `define_callback` gave this name.
  RubyOutcome (*callback)(RubyHandle name, int count, const RubyHandle* arguments);
  // These two run inside the collector, and must not call Ruby.
  const RubyHandle* (*roots)(size_t* count);
  void (*release_native)(size_t id);
} RubyProgram;

typedef struct RubyPlugin {
  int version;
  /// Whether Ruby runs a thread of its own from the start.
  bool has_timer_thread;
  /// Starts Ruby, once, on this thread.
  bool (*boot)(const RubyProgram* program);
  /// Runs `at_exit` blocks and finalizers, and flushes open files.
  void (*finish)(void);
  void (*define_callback)(RubyHandle name);
  /// `method` is a symbol.
  RubyOutcome (*call)(RubyHandle receiver, RubyHandle method, size_t count, const RubyHandle* arguments);

  RubyHandle nil, true_value, false_value;
  /// No object.
  RubyHandle absent;
  RubyHandle (*object_class)(void);
  RubyHandle (*new_integer)(int64_t number);
  RubyHandle (*new_float)(double number);
  RubyHandle (*new_string)(const char* bytes, size_t size);
  RubyHandle (*new_bytes)(const char* bytes, size_t size);
  /// The symbol is never collected. The name must be valid UTF-8.
  RubyHandle (*new_symbol)(const char* bytes, size_t size);
  RubyHandle (*new_array)(size_t capacity);
  RubyHandle (*new_hash)(void);
  RubyHandle (*new_native)(size_t id);
  void (*push)(RubyHandle array, RubyHandle element);
  RubyOutcome (*store)(RubyHandle hash, RubyHandle key, RubyHandle value);
  void (*freeze)(RubyHandle object);

  RubyShape (*shape)(RubyHandle object);
  /// Whether a string, array or hash has nothing but its contents: it is not frozen, and has no methods, variables or
  /// default of its own.
  bool (*is_plain)(RubyHandle object);
  int64_t (*integer)(RubyHandle integer);
  double (*floating)(RubyHandle number);
  const char* (*bytes)(RubyHandle string, size_t* size);
  size_t (*native_id)(RubyHandle native);
  /// The number of elements of an array, or of keys and values of a hash, and a copy of them.
  size_t (*count_parts)(RubyHandle container);
  void (*copy_parts)(RubyHandle container, RubyHandle* out);
  /// The value for a key, whatever the hash's default, or the element at an index that is not negative; or `absent`.
  RubyOutcome (*find_part)(RubyHandle container, RubyHandle key);
} RubyPlugin;
// NOLINTEND(modernize-*)
