#pragma once

// For this directory's source files only.
#define ONIG_ESCAPE_UCHAR_COLLISION
#include <oniguruma.h>

namespace bunraku {

/// What we use of Oniguruma. The library is loaded privately and not linked, because Ruby's own engine has functions
/// of the same names, and Ruby crashes if it finds these first.
struct Oniguruma {
  decltype(&onig_new) compile;
  decltype(&onig_free) release;
  decltype(&onig_search) search;
  decltype(&onig_name_to_group_numbers) groups_named;
  decltype(&onig_number_of_names) count_names;
  decltype(&onig_error_code_to_str) describe_error;
  OnigEncoding utf8;
  OnigSyntaxType* ruby_syntax;
};

/// Loads the library on first use. Throws Error if it is not installed.
const Oniguruma& oniguruma();

}  // namespace bunraku
