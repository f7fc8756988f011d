#pragma once

#include <string>
#include <string_view>

namespace bunraku::ruby {

struct TranslatedErb {
  /// Ruby statements whose value is the rendered text. They keep the template's line numbers.
  std::string program;
  /// Only what was between the tags, for finding out what the template refers to.
  std::string code;
};

/// Reads a template as Ruby's ERB does in trim mode `-`. Loading that library and running its scanner would cost more
/// than rendering all of a catalog's templates.
TranslatedErb translate_erb(std::string_view source);

}  // namespace bunraku::ruby
