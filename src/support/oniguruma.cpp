#include "support/oniguruma.h"

#include "support/shared_library.h"

namespace bunraku {
namespace {

/// A second or two of work. Sound patterns on strings of many megabytes stay well below it.
constexpr unsigned long kBacktrackLimit = 100'000'000;

Oniguruma load_oniguruma() {
  const SharedLibrary library("libonig.so.5");
  if (!library) {
    throw Error("oniguruma-missing", "cannot load the Oniguruma library: {}", dlerror())
        .note("Debian's package is libonig5");
  }
  Oniguruma engine{
      .compile = library.function<decltype(onig_new)>("onig_new"),
      .release = library.function<decltype(onig_free)>("onig_free"),
      .search = library.function<decltype(onig_search)>("onig_search"),
      .groups_named = library.function<decltype(onig_name_to_group_numbers)>("onig_name_to_group_numbers"),
      .count_names = library.function<decltype(onig_number_of_names)>("onig_number_of_names"),
      .describe_error = library.function<decltype(onig_error_code_to_str)>("onig_error_code_to_str"),
      .utf8 = library.function<OnigEncodingType>("OnigEncodingUTF8"),
      .ruby_syntax = library.function<OnigSyntaxType>("OnigSyntaxRuby"),
  };
  library.function<decltype(onig_initialize)>("onig_initialize")(&engine.utf8, 1);
  for (const char* setter : {"onig_set_retry_limit_in_match", "onig_set_retry_limit_in_search"}) {
    library.function<decltype(onig_set_retry_limit_in_match)>(setter)(kBacktrackLimit);
  }
  return engine;
}

}  // namespace

const Oniguruma& oniguruma() {
  static const Oniguruma engine = load_oniguruma();
  return engine;
}

}  // namespace bunraku
