#pragma once

#include <string>
#include <string_view>

#include "value/value.h"

namespace bunraku {

class Scope;

/// The text that a template has written so far.
struct EppOutput {
  std::string text;
  bool sensitive = false;

  void write(const Value& value);
};

// Both give a String, or a Sensitive one if the template wrote a Sensitive value. `arguments` is a Hash or undef.

/// The template sees global variables only.
Value render_epp_file(Scope& caller, const std::string& path, const Value& arguments);
/// The template sees the caller's variables.
Value render_epp_text(Scope& caller, std::string_view text, const Value& arguments);

}  // namespace bunraku
