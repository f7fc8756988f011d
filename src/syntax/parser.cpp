#include "syntax/parser.h"

#include <algorithm>

#include "support/files.h"
#include "support/text.h"
#include "syntax/grammar.h"
#include "syntax/validation.h"

namespace bunraku::ast {
namespace {

uint32_t register_code(std::string code, std::string path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (code.starts_with(kByteOrderMark)) code.erase(0, kByteOrderMark.size());
  const auto invalid = utf8::find_invalid(code);
  const uint32_t file = add_source(std::move(path), std::move(code), invalid ? Quoting::Secret : Quoting::Allowed);
  if (!invalid) return file;
  throw Error("not-utf8", "the byte 0x{:02X} is not valid UTF-8", static_cast<uint8_t>(source_text(file)[*invalid]))
      .at({file, static_cast<uint32_t>(*invalid)})
      .note("save the file as UTF-8");
}

/// Throws the first error, with the next few as notes.
void throw_errors(std::vector<Error>& errors) {
  if (errors.empty()) return;
  std::ranges::stable_sort(errors, {}, [](const Error& error) { return error.location().offset; });
  constexpr size_t kMostShown = 10;
  for (size_t at = 1; at < std::min(errors.size(), kMostShown); ++at) {
    errors.front().note("also, " + errors[at].message(), errors[at].location());
  }
  throw Error(std::move(errors.front()));
}

Program parse(uint32_t file, Language language, void (Parser::*rule)(), const ParseOptions& options) {
  Program program{.file = file};
  std::vector<Error> errors;
  const Tokens tokens = tokenize(file, language);
  Parser parser(tokens, program, errors);
  try {
    (parser.*rule)();
    check_module_file(program, options, errors);
    check_definitions(program, language, errors);
    check_expressions(program, options.strict, errors);
  } catch (Error& error) {
    throw error.at(parser.here());
  }
  throw_errors(errors);
  return program;
}

}  // namespace

Program parse_file(const std::string& path, const ParseOptions& options) {
  return parse_string(read_text_file(path), path, options);
}

Program parse_string(std::string code, std::string path, const ParseOptions& options) {
  return parse(register_code(std::move(code), std::move(path)), Language::Manifest, &Parser::manifest, options);
}

Program parse_epp_file(const std::string& path, const ParseOptions& options) {
  return parse_epp_string(read_text_file(path), path, options);
}

Program parse_epp_string(std::string code, std::string path, const ParseOptions& options) {
  return parse(register_code(std::move(code), std::move(path)), Language::Template, &Parser::epp,
               {.strict = options.strict});
}

Program parse_expression(std::string_view code) {
  return parse(register_code(std::string(code), ""), Language::Manifest, &Parser::lone_expression,
               {.strict = Strictness::Off});
}

}  // namespace bunraku::ast
