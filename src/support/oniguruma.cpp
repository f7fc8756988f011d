#include "support/oniguruma.h"

#include <dlfcn.h>

#include "support/error.h"

namespace bunraku {
namespace {

/// A second or two of work. Sound patterns on strings of many megabytes stay well below it.
constexpr unsigned long kBacktrackLimit = 100'000'000;

[[noreturn]] void fail_to_load_oniguruma() {
  const char* reason = dlerror();
  throw Error("oniguruma-missing", "cannot load the Oniguruma library: {}",
              reason != nullptr ? reason : "no reason given")
      .note("Debian's package is libonig5");
}

template <class Pointer>
Pointer oniguruma_symbol(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) fail_to_load_oniguruma();
  return reinterpret_cast<Pointer>(address);
}

Oniguruma load_oniguruma() {
  void* library = dlopen("libonig.so.5", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail_to_load_oniguruma();
  Oniguruma engine{
      .compile = oniguruma_symbol<decltype(&onig_new)>(library, "onig_new"),
      .release = oniguruma_symbol<decltype(&onig_free)>(library, "onig_free"),
      .search = oniguruma_symbol<decltype(&onig_search)>(library, "onig_search"),
      .groups_named = oniguruma_symbol<decltype(&onig_name_to_group_numbers)>(library, "onig_name_to_group_numbers"),
      .count_names = oniguruma_symbol<decltype(&onig_number_of_names)>(library, "onig_number_of_names"),
      .describe_error = oniguruma_symbol<decltype(&onig_error_code_to_str)>(library, "onig_error_code_to_str"),
      .utf8 = oniguruma_symbol<OnigEncoding>(library, "OnigEncodingUTF8"),
      .ruby_syntax = oniguruma_symbol<OnigSyntaxType*>(library, "OnigSyntaxRuby"),
  };
  oniguruma_symbol<decltype(&onig_initialize)>(library, "onig_initialize")(&engine.utf8, 1);
  for (const char* setter : {"onig_set_retry_limit_in_match", "onig_set_retry_limit_in_search"}) {
    oniguruma_symbol<decltype(&onig_set_retry_limit_in_match)>(library, setter)(kBacktrackLimit);
  }
  return engine;
}

}  // namespace

const Oniguruma& oniguruma() {
  static const Oniguruma engine = load_oniguruma();
  return engine;
}

}  // namespace bunraku
