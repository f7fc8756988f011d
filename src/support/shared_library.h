#pragma once

#include <dlfcn.h>

#include "support/error.h"

namespace bunraku {

/// A library that most runs do without, and that would slow every start. It is never unloaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}

  explicit operator bool() const { return handle_ != nullptr; }

  bool has(const char* name) const { return dlsym(handle_, name) != nullptr; }

  /// Also finds a variable.
  template <class Function>
  Function* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error("library-too-old", "a system library lacks the function {}", name);
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

/// The function `name`, as its header declares it, in the SharedLibrary that `library()` returns. It is looked up at
/// its first call, where a failure could pass through a destructor or a C callback. So a function that is newer than
/// the library's soname must be checked with `has` beforehand.
#define BUNRAKU_LIBRARY_FUNCTION(library, name)                               \
  ([] {                                                                       \
    static auto* const address = (library)().function<decltype(name)>(#name); \
    return address;                                                           \
  }())

}  // namespace bunraku
