#include "support/digest.h"
#include "support/error.h"
#include "support/text.h"
#include "syntax/parser.h"
#include "value/json.h"

namespace bunraku::ast {
namespace {

void check_base64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return contains(" \t\r\n?", c); });  // Puppet overlooks '?' too.
  if (!base64_decode(packed)) throw Error("base64-invalid", "it has a stray character or wrong padding");
}

}  // namespace

void check_heredoc_syntax(std::string_view syntax, std::string_view text, Location location) {
  // In `schema+json` the last part decides.
  const std::string_view format = syntax.substr(syntax.rfind('+') + 1);
  try {
    if (format == "json") parse_json(text);
    if (format == "base64") check_base64(text);
    if (format == "pp") parse_string(std::string(text));
    if (format == "epp") parse_epp_string(std::string(text));
  } catch (const Error& error) {
    throw Error("heredoc-syntax", "the text of this heredoc is not valid {}: {}", format, error.message()).at(location);
  }
}

}  // namespace bunraku::ast
